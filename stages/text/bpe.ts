/** Applies and undoes byte-pair encoding, giving the same text as subword-nmt. */
import { InputError } from '../../runner/stage.js';
import { Merger } from './bpe-merger.js';
import { type Codes, END_OF_WORD, type Merge, splitAtSpaces } from './codes.js';

export interface SegmenterOptions {
  /** Ends every piece but a word's last. Default: `@@`. */
  readonly separator?: string;
  /** The pieces that may be written, as they are written. Others are cut smaller. An empty set allows all. */
  readonly vocabulary?: ReadonlySet<string>;
  /** Regular expressions whose matches are cut out of their words, and never split. */
  readonly glossaries?: readonly string[];
  /** BPE-dropout (Provilkov et al. 2020). `draw` gives numbers that are uniform in [0, 1). */
  readonly dropout?: { readonly rate: number; readonly draw: () => number };
}

/** Bounds the memory that is spent on remembering words. */
const CACHE_WORDS = 400_000;

/** Spaces at the ends of a line are kept, and runs of them inside it become one. */
export function createSegmenter(codes: Codes, options: SegmenterOptions = {}): (line: string) => string {
  const segmentWord = createWordSegmenter(codes, options);
  const segment = options.dropout ? segmentWord : remembering(segmentWord);
  return (line) => {
    const words = splitAtSpaces(line);
    if (words.length === 0) return line;
    const trailing = line.length - line.lastIndexOf(words[words.length - 1]) - words[words.length - 1].length;
    return ' '.repeat(line.indexOf(words[0])) + words.map(segment).join(' ') + ' '.repeat(trailing);
  };
}

export function createWordSegmenter(codes: Codes, options: SegmenterOptions): (word: string) => string {
  const { separator = '@@', vocabulary, glossaries = [], dropout } = options;
  const merger = new Merger(codes);
  const survives = dropout && ((): boolean => dropout.draw() > dropout.rate);
  const restrict = vocabulary?.size ? restrictingTo(vocabulary, codes, separator) : undefined;
  const terms = glossaries.map(compileGlossary);

  const piecesOf = (part: string): string[] => {
    if (part.length === 1 || terms.some(({ whole }) => whole.test(part))) return [part];
    const pieces = merger.pieces(part, survives);
    return restrict ? restrict(pieces) : pieces;
  };
  const joint = `${separator} `;
  if (terms.length === 0) return (word) => piecesOf(word).join(joint);
  return (word) => {
    const parts = terms.reduce((cut, term) => cut.flatMap((part) => cutAround(term, part)), [word]);
    return parts.flatMap(piecesOf).join(joint);
  };
}

/** Joins the pieces of each word. A separator left at the end of the line goes too. */
export function undoBpe(line: string, separator = '@@'): string {
  const whole = line.endsWith(separator) ? line.slice(0, -separator.length) : line;
  return whole.replaceAll(`${separator} `, '');
}

function remembering(segment: (word: string) => string): (word: string) => string {
  const known = new Map<string, string>();
  return (word) => {
    let segmented = known.get(word);
    if (segmented === undefined) {
      if (known.size === CACHE_WORDS) known.clear();
      // A slice of a text would keep all that text alive, so the key is a copy.
      const copy = [...word].join('');
      segmented = segment(copy);
      known.set(copy, segmented);
    }
    return segmented;
  };
}

/** Undoes the merge that made a piece until its halves are in the vocabulary or cannot be cut. */
function restrictingTo(
  vocabulary: ReadonlySet<string>,
  codes: Codes,
  separator: string,
): (pieces: string[]) => string[] {
  const origins = new Map<string, Merge>(codes.merges.toReversed().map((merge) => [merge.join(''), merge]));
  const cut = (piece: string, last: boolean): string[] => {
    if (vocabulary.has(last ? piece : piece + separator)) return [piece];
    const origin = origins.get(last ? piece + END_OF_WORD : piece);
    if (!origin) return [piece];
    const right = last ? origin[1].slice(0, -END_OF_WORD.length) : origin[1];
    return right === '' ? [piece] : [...cut(origin[0], false), ...cut(right, last)];
  };
  return (pieces) => pieces.flatMap((piece, index) => cut(piece, index === pieces.length - 1));
}

interface Glossary {
  readonly whole: RegExp;
  readonly anywhere: RegExp;
}

function compileGlossary(pattern: string): Glossary {
  try {
    return { anywhere: new RegExp(pattern, 'gu'), whole: new RegExp(`^(?:${pattern})$`, 'u') };
  } catch (error) {
    throw new InputError(`The glossary "${pattern}" cannot be used. ${(error as Error).message}.`);
  }
}

function cutAround({ whole, anywhere }: Glossary, word: string): string[] {
  if (whole.test(word)) return [word];
  const parts: string[] = [];
  let end = 0;
  for (const { 0: term, index } of word.matchAll(anywhere)) {
    if (term === '') continue;
    parts.push(word.slice(end, index), term);
    end = index + term.length;
  }
  return [...parts, word.slice(end)].filter((part) => part !== '');
}
