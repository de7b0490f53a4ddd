/** The rows of the text benchmark that time BPE, the tokenizer and the corpus stages, all on Europarl. */
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { peerProgram } from '../compare/peers.js';
import type { Bench, Command, Row } from './timing.js';

const FRENCH = 'europarl-fr-en/train.fr';
const ENGLISH = 'europarl-fr-en/train.en';
const MERGES = 32000;
const CORES = String(availableParallelism());

function differingLines(bench: Bench, ours: string, theirs: string): string {
  const [a, b] = [ours, theirs].map((name) => readFileSync(bench.path(name), 'utf8').split('\n'));
  const count = a.filter((line, index) => line !== b[index]).length + Math.max(0, b.length - a.length);
  return count === 0 ? 'same bytes' : `${count} of ${b.length - 1} lines differ`;
}

async function pythonCommand(program: string): Promise<Command> {
  return [await peerProgram('python'), '-c', program];
}

/** subword-nmt's scripts can use every core, which its `subword-nmt` command cannot. */
async function subwordNmt(script: string, ...args: string[]): Promise<{ name: string; command: Command }> {
  const command = [await peerProgram('python'), '-m', `subword_nmt.${script}`, '--num-workers', CORES, ...args];
  return { name: 'subword-nmt', command };
}

/** sacremoses through its API, on every core; its command line always escapes XML. */
async function sacremoses(tool: string, call: string, input: string): Promise<{ name: string; command: Command }> {
  const command = await pythonCommand(`
import multiprocessing, sacremoses
tool = sacremoses.${tool}('fr')
def work(line): return tool.${call} + '\\n'
with multiprocessing.get_context('fork').Pool(${CORES}) as pool, open('theirs', 'w') as output:
    output.writelines(pool.imap(work, open('${input}'), 2000))`);
  return { name: 'sacremoses', command };
}

async function learnBpe(bench: Bench): Promise<void> {
  const text = bench.plain('text', [FRENCH, ENGLISH]);
  const ours = bench.stage('text/learn-bpe', { text, merges: MERGES }, 'ours');
  const command = await pythonCommand(`
import sentencepiece
sentencepiece.SentencePieceTrainer.train(
    input='text', model_prefix='pieces', model_type='bpe', vocab_size=${MERGES}, num_threads=${CORES}, minloglevel=2)`);
  await bench.compare({ work: 'Learn BPE', ours, peer: { name: 'SentencePiece', command }, target: 2 });
  await bench.compare({
    work: 'Learn BPE',
    ours,
    peer: await subwordNmt('learn_bpe', '-s', String(MERGES), '-i', text, '-o', 'theirs'),
    repeats: 1,
    note: () => differingLines(bench, 'ours/codes', 'theirs'),
  });
}

async function learnCodes(bench: Bench, text: string): Promise<string> {
  await bench.measure(bench.stage('text/learn-bpe', { text, merges: MERGES }, 'learnt'));
  return bench.path('learnt/codes');
}

async function applyBpe(bench: Bench): Promise<void> {
  const text = bench.plain('text', [FRENCH, ENGLISH]);
  const codes = await learnCodes(bench, text);
  const note = (): string => differingLines(bench, 'ours/text', 'theirs');
  await bench.compare({
    work: 'Apply BPE',
    ours: bench.stage('text/apply-bpe', { text, codes }, 'ours'),
    peer: await subwordNmt('apply_bpe', '-c', codes, '-i', text, '-o', 'theirs'),
    target: 5,
    note,
  });
  await bench.compare({
    work: 'Undo BPE',
    ours: bench.stage('text/undo-bpe', { text: bench.path('ours/text') }, 'undone'),
    peer: { name: 'sed', command: ['sh', '-c', "sed -E 's/(@@ )|(@@ ?$)//g' ours/text > theirs"] },
    note: () => differingLines(bench, 'undone/text', 'theirs'),
  });
}

async function dropout(bench: Bench): Promise<void> {
  const codes = await learnCodes(bench, bench.plain('both', [FRENCH, ENGLISH]));
  const text = bench.plain('text', [ENGLISH]);
  await bench.compare({
    work: 'Apply BPE, dropout 0.1, English',
    ours: bench.stage('text/apply-bpe', { text, codes, dropout: 0.1 }, 'ours'),
    peer: await subwordNmt('apply_bpe', '-c', codes, '--dropout', '0.1', '-i', text, '-o', 'theirs'),
    target: 5,
    repeats: 1,
  });
}

async function tokenize(bench: Bench): Promise<void> {
  await bench.compare({
    work: 'Tokenize French',
    ours: bench.stage('text/tokenize', { text: bench.plain('text', [FRENCH]), language: 'fr' }, 'ours'),
    peer: await sacremoses('MosesTokenizer', 'tokenize(line, escape=False, return_str=True)', 'text'),
    target: 4,
    note: () => differingLines(bench, 'ours/text', 'theirs'),
  });
  await bench.compare({
    work: 'Detokenize French',
    ours: bench.stage('text/detokenize', { text: bench.path('ours/text'), language: 'fr' }, 'joined'),
    peer: await sacremoses('MosesDetokenizer', 'detokenize(line.split())', 'ours/text'),
    target: 4,
    note: () => differingLines(bench, 'joined/text', 'theirs'),
  });
}

/** Time should grow with the input, and memory should not. */
async function scale(bench: Bench): Promise<void> {
  const codes = await learnCodes(bench, bench.plain('text', [FRENCH, ENGLISH]));
  for (const times of [1, 10]) {
    const text = bench.plain('text', [FRENCH, ENGLISH], times);
    const sides = { source: bench.plain('fr', [FRENCH], times), target: bench.plain('en', [ENGLISH], times) };
    const corpus = bench.path('corpus/load/corpus');
    const stages: Record<string, Record<string, string>> = {
      'text/tokenize': { text, language: 'fr' },
      'text/detokenize': { text, language: 'fr' },
      'text/normalize': { text },
      'text/apply-bpe': { text, codes },
      'text/undo-bpe': { text },
      'corpus/load': sides,
      'corpus/clean': { corpus },
      'corpus/split': { corpus },
      'corpus/statistics': { corpus },
    };
    for (const [name, options] of Object.entries(stages)) {
      const ours = bench.stage(name, options, name === 'corpus/load' ? name : name.split('/')[0].concat('-output'));
      await bench.compare({ work: `${name}, Europarl x${times}`, ours, repeats: 1 });
    }
  }
}

export const textRows: readonly Row[] = [
  { name: 'learn-bpe', run: learnBpe },
  { name: 'apply-bpe', run: applyBpe },
  { name: 'dropout', run: dropout },
  { name: 'tokenize', run: tokenize },
  { name: 'scale', run: scale },
];
