import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import {
  type Column,
  type Corpus,
  corpusBatches,
  corpusFrom,
  folderColumns,
  readCorpus,
  writeBatches,
} from '../corpus/folder.js';
import { Random } from '../random.js';
import type { mixStage } from './definitions.js';

const BATCH_ROWS = 8192;

export async function mix(job: JobOf<typeof mixStage>): Promise<Metrics> {
  const { inputs, settings, outputs } = job;
  // The definition's check has made sure that each of these is given.
  const passes = settings.schedule.flatMap((part) => inputs[part] ?? []);
  const lists = passes.map(folderColumns);
  const offered = [...new Set(lists.flat())].filter((column) => column !== 'phases');
  const columns = offered.filter((column) => lists.every((list) => list.includes(column)));
  for (const column of offered.filter((name) => !columns.includes(name))) {
    job.warn(`Only one of the two corpora has \`${column}\`, so the mix has none.`);
  }

  const counter = { phases: 0 };
  const batches = settings.shuffle ? shuffled(passes, columns, settings.seed) : inOrder(passes, counter);
  const pairs = await writeBatches(outputs.corpus, [...columns, 'phases'], batches);
  if (pairs === 0)
    throw new InputError(`${[...new Set(passes)].join(' and ')}: there is no sentence pair to train on.`);
  return { pairs, phases: settings.shuffle ? 1 : counter.phases };
}

/** Each pass starts a new phase. A corpus that has phases of its own keeps them apart. */
async function* inOrder(passes: readonly string[], counter: { phases: number }): AsyncGenerator<Corpus> {
  for (const folder of passes) {
    let current: string | undefined;
    for await (const batch of corpusBatches(folder)) {
      const phases = batch.source.map((_, row) => {
        const own = batch.phases?.[row] ?? '';
        if (own !== current) counter.phases++;
        current = own;
        return String(counter.phases);
      });
      yield { ...batch, phases };
    }
  }
}

async function* shuffled(passes: readonly string[], columns: readonly Column[], seed: number): AsyncGenerator<Corpus> {
  // Each corpus is held once, however many passes it has.
  const loaded = new Map<string, Corpus>();
  const corpora: Corpus[] = [];
  for (const folder of passes) {
    const corpus = loaded.get(folder) ?? (await readCorpus(folder));
    loaded.set(folder, corpus);
    corpora.push(corpus);
  }
  // A pair is named by one number, which holds its row and its pass.
  const pairs = corpora.flatMap((corpus, pass) => corpus.source.map((_, row) => row * corpora.length + pass));
  new Random(seed, 'mix').shuffle(pairs);
  for (let start = 0; start < pairs.length; start += BATCH_ROWS) {
    const batch = pairs.slice(start, start + BATCH_ROWS);
    const lines = (column: Column): string[] =>
      batch.map((pair) => corpora[pair % corpora.length][column]?.[Math.floor(pair / corpora.length)] ?? '');
    yield { ...corpusFrom(columns, lines), phases: batch.map(() => '1') };
  }
}
