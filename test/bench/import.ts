/** `npm run bench -- import --data DIR`: a model of opus-mt-de-en's size, with random weights, through the stages. */
import { parseArgs } from 'node:util';
import { PYTORCH, script } from '../peers/toolkits.js';
import { scratch } from '../stages/harness.js';
import { Bench, printHeader } from './timing.js';

export async function bench(args: string[]): Promise<void> {
  const { data = process.env.GRAFTLINE_DATA } = parseArgs({ args, options: { data: { type: 'string' } } }).values;
  if (!data) {
    console.error('Usage: npm run bench -- import --data DIR');
    process.exitCode = 2;
    return;
  }
  const timer = new Bench(data, scratch());
  const [source, target] = ['de', 'en'].map((language) => timer.plain(language, [`wmt14/de-en/test.${language}`]));
  const [folder, text, model] = ['marian', 'lines', 'imported/model'].map((name) => timer.path(name));
  await timer.measure([...(await script('marian_base.py', PYTORCH)), folder, source, target, text]);
  await timer.measure(timer.stage('corpus/load', { source, target }, 'loaded'));

  printHeader();
  await timer.compare({
    work: 'Import',
    ours: timer.stage('model/import', { folder, split_sentences: 'false' }, 'imported'),
    repeats: 1,
  });
  await timer.compare({
    work: 'Translate 32 lines to 46 pieces each, beam 4',
    ours: timer.stage('model/translate', { model, text, beam: 4, precision: 'float32' }, 'translated'),
    repeats: 1,
  });
  const tuning = { model, corpus: timer.path('loaded/corpus'), loss: 'max-margin', tokens: 'pronouns', max_steps: 5 };
  await timer.compare({
    work: 'Fine-tune for 5 steps of 2,000 pieces',
    ours: timer.stage('model/fine-tune', tuning, 'tuned'),
    repeats: 1,
  });
}
