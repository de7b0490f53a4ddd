/** Cuts a whole corpus into a model's pieces: for BPE on all cores, and with no string for a piece that was seen before. */
import { type Corpus, corpusBatches } from '../corpus/folder.js';
import { mapOnWorkers } from '../io/workers.js';
import { createWordSegmenter } from '../text/bpe.js';
import { BlockSegmenter } from '../text/bpe-blocks.js';
import { WordCounter } from '../text/word-counts.js';
import { endsWord, WordTable } from '../text/word-table.js';
import { type BpeRecipe, type Side, type TextProcessor, type TextSettings, tokenizerFor } from './text.js';

const LF = 0x0a;

/** One column of a batch. `idsOf` is asked only for the rows that are kept, since asking may add to a vocabulary. */
export interface CutLines {
  lengthOf(row: number): number;
  idsOf(row: number): number[];
}

interface Batch<Column> {
  readonly rows: number;
  readonly source: Column;
  readonly target: Column;
  /** Only for a model that reads it. */
  readonly context?: Column;
  readonly phases?: readonly string[];
}

function mapColumns<From, To>(batch: Batch<From>, map: (column: From, side: Side) => To): Batch<To> {
  const { source, target, context } = batch;
  return {
    ...batch,
    source: map(source, 'source'),
    target: map(target, 'target'),
    context: context && map(context, 'source'),
  };
}

async function* plainBatches(folder: string, withContext: boolean): AsyncGenerator<Batch<Corpus['source']>> {
  for await (const { source, target, context, phases } of corpusBatches(folder))
    yield { rows: source.length, source, target, context: withContext ? context : undefined, phases };
}

type Setup = Pick<BpeRecipe, 'settings'> & Partial<BpeRecipe>;

/** Gives lines of UTF-8, with spaces between the pieces. Without codes, the pieces are whole tokens. */
export function prepareCutter({ settings, codes, pieces }: Setup): (batch: Batch<string[]>) => Batch<Uint8Array> {
  const tokenizers = { source: tokenizerFor(settings, 'source'), target: tokenizerFor(settings, 'target') };
  const segmenter = codes && new BlockSegmenter(createWordSegmenter(codes, { vocabulary: new Set(pieces) }));
  return (batch) =>
    mapColumns(batch, (lines, side) => {
      const tokens = Buffer.from(`${lines.map(tokenizers[side]).join('\n')}\n`);
      return segmenter?.segment(tokens) ?? tokens;
    });
}

function cutOnWorkers(
  folder: string,
  setup: Setup,
  withContext: boolean,
  cpus: number,
): AsyncGenerator<Batch<Uint8Array>> {
  return mapOnWorkers(
    { module: import.meta.url, prepare: prepareCutter, setup },
    plainBatches(folder, withContext),
    cpus,
  );
}

/** The tokens of both sides. */
export async function countTokens(folder: string, settings: TextSettings, cpus: number): Promise<WordCounter> {
  const counter = new WordCounter();
  for await (const { source, target } of cutOnWorkers(folder, { settings }, false, cpus)) {
    counter.add(source);
    counter.add(target);
  }
  return counter;
}

/** Asks `idOf` once for each distinct piece. */
function bytesReader(idOf: (piece: string) => number): (bytes: Uint8Array) => CutLines {
  const table = new WordTable();
  const ids: number[] = [];
  const idOfEntry = (entry: number): number => {
    ids[entry] ??= idOf(table.words.text(entry));
    return ids[entry];
  };
  return (bytes) => {
    const entries: number[] = [];
    const starts = [0];
    for (let at = 0; at < bytes.length; at++) {
      if (!endsWord(bytes[at])) {
        entries.push(table.read(bytes, at));
        at = table.end;
      }
      if (bytes[at] === LF) starts.push(entries.length);
    }
    return {
      lengthOf: (row) => starts[row + 1] - starts[row],
      idsOf: (row) => entries.slice(starts[row], starts[row + 1]).map(idOfEntry),
    };
  };
}

export async function* cutBatches(
  folder: string,
  text: TextProcessor,
  idOf: (piece: string) => number,
  cpus: number,
): AsyncGenerator<Batch<CutLines>> {
  const withContext = text.settings.context === true;
  if (text.recipe) {
    const read = bytesReader(idOf);
    for await (const batch of cutOnWorkers(folder, text.recipe, withContext, cpus)) yield mapColumns(batch, read);
    return;
  }
  for await (const batch of plainBatches(folder, withContext)) {
    yield mapColumns(batch, (lines, side): CutLines => {
      const pieces = lines.map((line) => text.toPieces(line, side));
      return { lengthOf: (row) => pieces[row].length, idsOf: (row) => pieces[row].map(idOf) };
    });
  }
}
