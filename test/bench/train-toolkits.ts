/** Whole processes on real text: an epoch, the time to a dev BLEU, and translation, beside JoeyNMT and CTranslate2. */
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { corpusBleu } from '../../stages/eval/bleu.js';
import { readLines, splitWords, writeLines } from '../../stages/io/lines.js';
import { readModel } from '../../stages/model/folder.js';
import { dataLines } from '../compare/peers.js';
import { script, TOOLKITS } from '../peers/toolkits.js';
import { joeyTraining, joeyTranslation, RECIPE } from './joeynmt.js';
import { Bench, type Command, type Measurement } from './timing.js';

type Figures = Record<string, number>;

/** On a whole corpus, JoeyNMT alone would take longer than the rest of the benchmark. */
const TATOEBA_PAIRS = 50_000;
const EUROPARL_PAIRS = 8000;
const JOEY_LINES = 100;

function compared(ours: Measurement, peer: Measurement, name: string): Figures {
  const figures = {
    seconds: ours.seconds,
    megabytes: ours.megabytes,
    [`${name}_seconds`]: peer.seconds,
    [`${name}_megabytes`]: peer.megabytes,
    [`times_${name}`]: peer.seconds / ours.seconds,
  };
  console.error(JSON.stringify(figures));
  return figures;
}

class Study {
  readonly bench: Bench;

  constructor(
    data: string,
    readonly corpus: string,
    readonly source: string,
  ) {
    const folder = mkdtempSync(join(tmpdir(), 'graftline-bench-'));
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
    this.bench = new Bench(resolve(data), folder);
  }

  /** Neither side is timed on this: the files, and the BPE codes that both use. */
  async prepare(pairs?: number): Promise<void> {
    const { bench, source } = this;
    const lines = (split: string, language: string): string[] =>
      dataLines(`${this.corpus}/${split}.${language}`, bench.data);
    for (const language of [source, 'en']) {
      await writeLines(bench.path(`train.${language}`), lines('train', language).slice(0, pairs));
      await writeLines(bench.path(`dev.${language}`), lines('dev', language));
      await writeLines(bench.path(`few.${language}`), lines('dev', language).slice(0, 2));
      const options = { text: `train.${language}`, language, lowercase: 'true' };
      await bench.measure(bench.stage('text/tokenize', options, `tokens.${language}`));
    }
    for (const split of ['train', 'dev']) {
      await bench.measure(bench.stage('corpus/load', { source: `${split}.${source}`, target: `${split}.en` }, split));
    }
    const text = [source, 'en'].map((language) => `tokens.${language}/text`);
    await bench.measure(bench.stage('text/learn-bpe', { text, merges: 4000 }, 'bpe'));
  }

  training(output: string, settings: Record<string, string | number>): Command {
    const inputs = { corpus: 'train/corpus', codes: 'bpe/codes', source_language: this.source, lowercase: 'true' };
    return this.bench.stage('model/train', { ...inputs, ...RECIPE, ...settings }, output);
  }

  translation(model: string, text: string, beam: number, precision = 'mixed'): Command {
    return this.bench.stage('model/translate', { model: `${model}/model`, text, beam, precision }, 'translated');
  }

  async epoch(): Promise<Figures> {
    const { bench } = this;
    const ours = await bench.measure(this.training('mixed', { epochs: 1 }));
    const { vocabulary } = await readModel(bench.path('mixed/model'));
    await writeLines(bench.path('pieces'), vocabulary.pieces.slice(4));
    return compared(ours, await bench.measure(await joeyTraining(bench, this.source)), 'joeynmt');
  }

  /** Greedy, lower-cased, and by one scorer for both sides. */
  async devBleu(command: Command, output: string): Promise<number> {
    await this.bench.measure(command);
    const [hypotheses, references] = await Promise.all(
      [output, 'dev.en'].map((name) => readLines(this.bench.path(name))),
    );
    return corpusBleu(hypotheses, [references], { lowercase: true });
  }

  ourDevBleu(model: string, precision?: string): Promise<number> {
    return this.devBleu(this.translation(model, 'dev.de', 1, precision), 'translated/text');
  }

  /** From the start of the process, with a scoring every 200 steps. NaN if three epochs do not reach it. */
  async secondsTo(bleu: number): Promise<number> {
    const [program, ...args] = this.training('raced', { dev: 'dev/corpus', epochs: 3, validate_every: 200 });
    const began = performance.now();
    const training = execa(program, args, { cwd: this.bench.folder, reject: false });
    for await (const line of training.iterable({ from: 'stderr' })) {
      if (Number(/dev_bleu ([\d.]+)/.exec(line)?.[1]) >= bleu) {
        training.kill('SIGKILL');
        return (performance.now() - began) / 1000;
      }
    }
    return Number.NaN;
  }

  async news(): Promise<Record<string, Figures>> {
    const { bench } = this;
    const lines = dataLines('wmt14/de-en/test.de', bench.data);
    const { text } = await readModel(bench.path('mixed/model'));
    await writeLines(bench.path('news'), lines);
    await writeLines(bench.path('news.start'), lines.slice(0, JOEY_LINES));
    await writeLines(
      bench.path('news.pieces'),
      lines.map((line) => text.toPieces(line, 'source').join(' ')),
    );
    const ctranslate = await script('ctranslate.py', TOOLKITS);
    await bench.measure([...ctranslate, 'convert', 'mixed/model', 'converted']);
    const words = (name: string): number => splitWords(readFileSync(bench.path(name), 'utf8')).length;

    const results: Record<string, Figures> = {};
    for (const beam of [1, 5]) {
      const some = await bench.measure(this.translation('mixed', 'news.start', beam));
      const joey = await bench.measure(await joeyTranslation(bench, 'de', beam, 'news.start', 'joey.out'));
      const lengths = { words: words('translated/text'), joeynmt_words: words('joey.out') };
      results[`wmt14_first_${JOEY_LINES}_beam_${beam}`] = { ...compared(some, joey, 'joeynmt'), ...lengths };

      const all = await bench.measure(this.translation('mixed', 'news', beam));
      const limit = await bench.measure([
        ...ctranslate,
        'translate',
        'converted',
        String(beam),
        'news.pieces',
        'limit.out',
      ]);
      const theirs = (await readLines(bench.path('limit.out'))).map((line) => text.toText(splitWords(line)));
      const agreement_bleu = corpusBleu(await readLines(bench.path('translated/text')), [theirs]);
      results[`wmt14_beam_${beam}`] = { ...compared(all, limit, 'ctranslate2'), agreement_bleu };
    }
    return results;
  }
}

export async function tatoeba(data: string): Promise<Record<string, Figures>> {
  const study = new Study(data, 'tatoeba-de-en', 'de');
  await study.prepare(TATOEBA_PAIRS);
  const epoch = await study.epoch();
  const bleu = await study.devBleu(await joeyTranslation(study.bench, 'de', 1, 'dev.de', 'joey.out'), 'joey.out');
  const seconds = await study.secondsTo(bleu);
  return {
    tatoeba_epoch: { ...epoch, dev_bleu: await study.ourDevBleu('mixed'), joeynmt_dev_bleu: bleu },
    tatoeba_time_to_bleu: { bleu, seconds, times_joeynmt: epoch.joeynmt_seconds / seconds },
    ...(await study.news()),
  };
}

/** An epoch on all of Tatoeba in each precision. The rate falls to nothing, so that the last step adds little noise. */
export async function precisions(data: string): Promise<Record<string, Figures>> {
  const study = new Study(data, 'tatoeba-de-en', 'de');
  await study.prepare();
  const results: Record<string, Figures> = {};
  for (const precision of ['mixed', 'float32']) {
    const settings = { epochs: 1, learning_rate: 0.002, decay: 'linear', precision };
    const measured = await study.bench.measure(study.training(precision, settings));
    results[precision] = { ...measured, dev_bleu: await study.ourDevBleu(precision, precision) };
  }
  return results;
}

export async function europarl(data: string): Promise<Record<string, Figures>> {
  const study = new Study(data, 'europarl-fr-en', 'fr');
  await study.prepare(EUROPARL_PAIRS);
  return { europarl_epoch: await study.epoch() };
}
