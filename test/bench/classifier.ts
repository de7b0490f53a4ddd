/** `npm run bench -- classifier --data DIR`: fine-tuning and prediction beside the transformers library. */
import { mock } from 'node:test';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { Predictor } from '../../stages/classifier/predictor.js';
import { openEngine } from '../../stages/engine/open.js';
import { dataLines } from '../compare/peers.js';
import { PYTORCH, script } from '../peers/toolkits.js';
import { labelledCorpus } from '../stages/classifier/small.js';
import { runStage } from '../stages/harness.js';

const MODELS = [
  { name: 'google/bert_uncased_L-2_H-128_A-2', revision: '30b0a37ccaaa32f332884b96992754e246e48c5f', count: 2048 },
  { name: 'google-bert/bert-base-uncased', revision: '86b5e0934494bd15c9632b12f734a8a67f723594', count: 64 },
];
const WORK = ['Fine-tuning, sentences/s', 'Predicting, sentences/s', 'Rewards, calls of 4 sentences/s'];

interface Task {
  readonly name: string;
  readonly revision: string;
  readonly sentences: string[];
  readonly calls: string[][];
}

/** Both sides run on one thread, and are timed by the processor time that they take. */
function processorSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function printRow(cells: readonly (string | number)[]): void {
  process.stdout.write(`| ${cells.join(' | ')} |\n`);
}

/** The first pass warms up, on both sides. */
function secondsOfSecond(work: () => unknown): number {
  work();
  const start = processorSeconds();
  work();
  return processorSeconds() - start;
}

async function ourSpeeds({ name, revision, sentences, calls }: Task): Promise<number[]> {
  const { outputs } = await runStage('classifier/import', {}, { name, revision });
  const corpus = labelledCorpus(sentences.map((sentence, row) => [sentence, `${row % 2}`]));
  const ends: number[] = [];
  const job = { cpus: 1, gpus: 0, progress: () => ends.push(processorSeconds()), warn: console.warn, provenance() {} };
  const tuned = await runStage('classifier/fine-tune', { ...outputs, corpus }, { epochs: 2, validate_every: 1e6 }, job);
  const training = ends[ends.length - 1] - ends[ends.length - 1 - Number(tuned.metrics.steps) / 2];
  using predictor = await Predictor.open(tuned.outputs.classifier, await openEngine(job, 'mixed'));
  const predicting = secondsOfSecond(() => predictor.probabilities(sentences));
  const calling = secondsOfSecond(() => calls.map((call) => predictor.probabilities(call)));
  return [sentences.length / training, sentences.length / predicting, calls.length / calling];
}

export async function bench(args: string[]): Promise<void> {
  const { data = process.env.GRAFTLINE_DATA } = parseArgs({ args, options: { data: { type: 'string' } } }).values;
  if (!data) {
    console.error('Usage: npm run bench -- classifier --data DIR');
    process.exitCode = 2;
    return;
  }
  // Repeats go, since we would score them only once.
  const all = [...new Set(dataLines('m-absa/train.en', data).map((line) => line.toLowerCase()))];
  printRow(['Model', 'Work', 'Graftline', 'transformers, float32', 'bfloat16']);
  printRow(Array(5).fill('---'));
  mock.method(console, 'log', () => {});
  for (const { count, ...model } of MODELS) {
    const sentences = Array.from({ length: count }, (_, i) => all[Math.floor((i * all.length) / count)]);
    const calls = Array.from({ length: count / 8 }, (_, i) => sentences.slice(8 * i, 8 * i + 4));
    const task = { ...model, sentences, calls };
    const ours = await ourSpeeds(task);
    const [program, ...options] = await script('time_bert.py', PYTORCH);
    const { stdout } = await execa(program, options, { input: JSON.stringify(task) });
    const columns = [ours, ...Object.values<number[]>(JSON.parse(stdout))];
    for (const [i, work] of WORK.entries())
      printRow([model.name, work, ...columns.map((own) => Number(own[i].toPrecision(3)))]);
  }
}
