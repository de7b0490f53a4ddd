/** Single steps, ours and PyTorch's in turn, on batches of one fixed shape. */

import { availableParallelism } from 'node:os';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { openEngine } from '../../stages/engine/open.js';
import { batchOf } from '../../stages/model/batches.js';
import { type Architecture, networkOf } from '../../stages/model/folder.js';
import { Learner } from '../../stages/model/learner.js';
import { Sentences } from '../../stages/model/sentences.js';
import { untrained } from '../../stages/model/trainer.js';
import { END } from '../../stages/model/vocabulary.js';
import { initialWeights } from '../../stages/model/weights.js';
import { Random } from '../../stages/random.js';
import { Agent } from '../../stages/reinforce/agent.js';
import { play } from '../../stages/reinforce/episodes.js';
import { PYTORCH, script } from '../peers/toolkits.js';
import { middleOf } from './timing.js';

const VOCABULARY = 8000;
const LENGTH = 24;
const DROPOUT = 0.1;
const ROUNDS = 5;
const STEPS = 5;

export const ARCHITECTURES = {
  transformer: {
    name: 'transformer',
    vocabulary: VOCABULARY,
    layers: 3,
    width: 256,
    heads: 4,
    feed_forward: 1024,
    norm: 'pre',
  },
  rnn: { name: 'rnn', vocabulary: VOCABULARY, embedding: 256, width: 512 },
} as const;

export interface StepTask {
  readonly architecture: Architecture;
  readonly sentences: number;
  readonly reinforce: boolean;
}

interface Side {
  /** The median seconds of a few steps. */
  round(): Promise<number>;
  close(): unknown;
}

async function ours(task: StepTask, precision: 'mixed' | 'float32'): Promise<Side> {
  const job = { cpus: availableParallelism(), gpus: 0, progress() {}, provenance() {}, warn: console.error };
  const network = networkOf(task.architecture);
  const objective = task.reinforce ? ({ labelSmoothing: 0, policy: true } as const) : { labelSmoothing: 0.1 };
  const settings = { adam_beta1: 0.9, adam_beta2: 0.98, clip_norm: 1, dropout: DROPOUT, accumulate: 1, seed: 1 };
  const learner = new Learner(await openEngine(job, precision), network, objective, settings);
  learner.restore(untrained(initialWeights(network.weights, 1)));
  const random = new Random('bench');
  const sentences = (): number[][] =>
    Array.from({ length: task.sentences }, () =>
      Array.from({ length: LENGTH }, () => END + 1 + random.below(VOCABULARY - END - 1)),
    );
  let step = 0;
  const timeStep = async (): Promise<number> => {
    const [sources, targets] = [sentences(), sentences()];
    const pairs = { source: new Sentences(), target: new Sentences(), phases: [[...sources.keys()]] };
    for (const ids of sources) pairs.source.add(ids);
    const began = performance.now();
    if (task.reinforce) {
      const judge = async (): Promise<number[]> => sources.map(() => 0.5);
      const player = { pairs, judge, stepper: learner.sampler.bind(learner), limit: LENGTH };
      new Agent(learner).learn(await play(player, pairs.phases[0], [step]), ++step, 1e-5);
    } else learner.train([batchOf(sources, targets)], ++step, 1e-5);
    return (performance.now() - began) / 1000;
  };
  return {
    async round() {
      const times: number[] = [];
      while (times.length < STEPS) times.push(await timeStep());
      return middleOf(times);
    },
    close: () => learner.session.close(),
  };
}

async function pytorch(task: StepTask, bfloat16: boolean): Promise<Side> {
  const [program, ...args] = await script('time_steps.py', PYTORCH);
  const peer = execa(program, args, { stderr: 'inherit', buffer: false });
  const answers = createInterface(peer.stdout)[Symbol.asyncIterator]();
  peer.stdin.write(
    `${JSON.stringify({ ...task, bfloat16, length: LENGTH, dropout: DROPOUT, threads: availableParallelism() })}\n`,
  );
  return {
    async round() {
      peer.stdin.write(`${STEPS}\n`);
      return Number((await answers.next()).value);
    },
    close: () => peer.stdin.end() && peer,
  };
}

export async function timeSteps(task: StepTask): Promise<Record<string, number>> {
  const sides = [
    await ours(task, 'mixed'),
    await ours(task, 'float32'),
    await pytorch(task, false),
    await pytorch(task, true),
  ];
  const rounds = sides.map((): number[] => []);
  // The first round warms each side up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [i, side] of sides.entries()) rounds[i].push(await side.round());
  }
  for (const side of sides) await side.close();
  const [mixed, float32, peer, peerBfloat16] = rounds.map((times) => 1000 * middleOf(times.slice(1)));
  return {
    tokens_per_second: (1000 * task.sentences * LENGTH) / mixed,
    ms: mixed,
    float32_ms: float32,
    pytorch_float32_ms: peer,
    pytorch_bfloat16_ms: peerBfloat16,
    times_pytorch_float32: peer / mixed,
    times_pytorch_bfloat16: peerBfloat16 / mixed,
  };
}
