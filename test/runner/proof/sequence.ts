/**
 * One sequence of the proof: a random study, then random edits and mishaps, with runs killed at random moments. After
 * each, a run must give what the model says, and must not repeat work that had finished. At the end, a build from
 * nothing must give the same.
 */
import assert from 'node:assert/strict';
import { readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { nameOf } from '../../../runner/expand/job.js';
import { loadProject } from '../../../runner/project.js';
import { runProject } from '../../../runner/schedule/run.js';
import { Collector } from '../../../runner/store/gc.js';
import { Layout } from '../../../runner/store/layout.js';
import { withStore } from '../../../runner/store/store.js';
import { damage, Rig } from '../rig.js';
import { type Axis, type Edge, expectedJobs, type ModelStage, pipelineOf, type Study } from './model.js';

/** A whole number below the bound. */
type Dice = (bound: number) => number;

export const tally = { sequences: 0, edits: 0, runs: 0, kills: 0, executed: 0, reused: 0 };

const pickAxis = (dice: Dice): Axis => (dice(2) ? 'x' : 'y');

function randomEdge(dice: Dice, before: number, mayBranch = true): Edge {
  const kind = (['plain', 'plain', 'plain', 'source', 'pin', 'gather', 'by'] as const)[dice(mayBranch ? 7 : 6)];
  if (before === 0 || kind === 'source') return { kind: 'source', file: dice(2) };
  if (kind === 'by')
    return {
      kind,
      axis: pickAxis(dice),
      first: randomEdge(dice, before, false),
      otherwise: randomEdge(dice, before, false),
    };
  return { kind, stage: dice(before), axis: pickAxis(dice) } as Edge;
}

function randomStage(dice: Dice, index: number): ModelStage {
  return {
    name: `stage${index}`,
    code: dice(3),
    setting: dice(3) === 0 ? pickAxis(dice) : dice(3),
    isLossy: dice(4) === 0,
    usesScript: dice(3) === 0,
    edges: Array.from({ length: 1 + dice(2) }, () => randomEdge(dice, index)),
  };
}

class Sequence {
  readonly rig = new Rig('');
  readonly log = join(this.rig.control, 'log');
  readonly study: Study;
  /** The work that is known to have finished and to be in the store, with its output. */
  readonly finished = new Map<string, string>();
  outputPaths: string[] = [];

  constructor(readonly dice: Dice) {
    const stages = Array.from({ length: 2 + dice(4) }, (_, index) => randomStage(dice, index));
    this.study = {
      axes: { x: ['a', 'b'], y: ['a', 'b'].slice(0, 1 + dice(2)) },
      stages,
      sources: ['s0', 's1'],
      script: 'v0',
      isReversed: false,
    };
    for (const [file, text] of this.study.sources.entries()) this.rig.write(`source-${file}.txt`, text);
    this.rig.write('lib/script', this.study.script);
  }

  get layout(): Layout {
    return new Layout(this.rig.path('artifacts'));
  }

  /** With the same size and the same modification time as before. */
  rewrite(name: string, text: string): void {
    const { atime, mtime } = statSync(this.rig.path(name));
    this.rig.write(name, text);
    utimesSync(this.rig.path(name), atime, mtime);
  }

  /** Values come from small sets, so that edits are often undone. */
  async edit(): Promise<void> {
    const { dice, study, rig } = this;
    const index = dice(study.stages.length);
    const stage = study.stages[index];
    const fresh = randomStage(dice, index);
    const [axis, file] = [pickAxis(dice), dice(2)];
    const editSource = (): void => {
      study.sources[file] = `s${dice(3)}`;
      this.rewrite(`source-${file}.txt`, study.sources[file]);
    };
    const edits: (() => unknown)[] = [
      editSource,
      editSource,
      () => Object.assign(stage, { code: fresh.code }),
      () => Object.assign(stage, { setting: fresh.setting }),
      () => Object.assign(stage, { edges: fresh.edges }),
      () => Object.assign(stage, { usesScript: !stage.usesScript }),
      () => Object.assign(stage, { name: `${stage.name}r` }),
      () => Object.assign(study, { isReversed: !study.isReversed }),
      () => study.stages.push(randomStage(dice, study.stages.length)),
      () => Object.assign(study.axes, { [axis]: [['a'], ['b', 'a'], ['a', 'c'], ['a', 'b', 'c']][dice(4)] }),
      () => this.rewrite('lib/script', Object.assign(study, { script: `v${dice(3)}` }).script),
      () => utimesSync(rig.path(`source-${file}.txt`), new Date(), new Date()),
      () => rmSync(rig.path('artifacts/p'), { recursive: true, force: true }),
      () => ['', '-wal', '-shm'].map((suffix) => rmSync(this.layout.database + suffix, { force: true })),
      () => this.moveProject(),
      () => this.damageOutput(),
      () => this.collectGarbage(),
    ];
    await edits[dice(edits.length)]();
    tally.edits++;
  }

  moveProject(): void {
    const before = this.rig.folder;
    this.rig.folder += 'm';
    renameSync(before, this.rig.folder);
    this.outputPaths = this.outputPaths.map((path) => path.replace(before, this.rig.folder));
  }

  damageOutput(): void {
    if (this.outputPaths.length === 0) return;
    const path = this.outputPaths[this.dice(this.outputPaths.length)];
    const text = readFileSync(path, 'utf8');
    const { atime, mtime } = statSync(path);
    damage(path, text.replace('=', '!'));
    utimesSync(path, atime, mtime);
    for (const [seen, output] of this.finished) if (output === text) this.finished.delete(seen);
  }

  /** Only right after a run, when the model knows which results are the latest. */
  async collectGarbage(): Promise<void> {
    await this.runAndCheck();
    await withStore(this.layout, 'write', async (store) =>
      new Collector(store, { keepRecent: 0, evict: [], forget: [] }, true).collect(),
    );
    const latest = new Set([...expectedJobs(this.study).values()].map(({ seen }) => seen));
    for (const seen of this.finished.keys()) if (!latest.has(seen)) this.finished.delete(seen);
  }

  prepare(): void {
    this.rig.write('p.yaml', pipelineOf(this.study, this.log));
    writeFileSync(this.log, '');
  }

  checkNothingRanAgain(): string[] {
    const executed = this.rig.notes('log');
    assert.deepEqual(
      executed.filter((seen) => this.finished.has(seen)),
      [],
      'finished work ran again',
    );
    tally.executed += executed.length;
    return executed;
  }

  /** The real command line, killed a few milliseconds after one of its first lines of progress. */
  async runAndKill(): Promise<void> {
    this.prepare();
    const [lines, delay, signal] = [1 + this.dice(4), this.dice(12), this.dice(4) ? 'SIGKILL' : 'SIGINT'] as const;
    const run = this.rig.start('run', 'p.yaml', '--jobs', '2');
    let said = '';
    run.stderr.on('data', (chunk) => {
      const before = said.split('\n').length;
      said += chunk;
      if (before <= lines && said.split('\n').length > lines) void sleep(delay).then(() => run.kill(signal));
    });
    const { stderr, exitCode } = await run;
    assert.ok([0, 130, undefined].includes(exitCode), stderr);
    if (!/Results are in/.test(stderr)) tally.kills++;
    this.checkNothingRanAgain();
    const expected = expectedJobs(this.study);
    for (const [, name] of stderr.matchAll(/^ran +(\S+) in /gm)) {
      const { seen = '', output = '' } = expected.get(name) ?? {};
      this.finished.set(seen, output);
    }
  }

  /** In this process, which is several times quicker. Checks every output against the model. */
  async build(layout: Layout): Promise<{ paths: string[]; ran: string[] }> {
    this.prepare();
    const project = await loadProject({ file: this.rig.path('p.yaml') });
    const never = new AbortController().signal;
    const options = { forced: new Set<string>(), jobs: 2, keepGoing: false, arguments: [], emit: () => undefined };
    const expected = expectedJobs(this.study);
    return withStore(layout, 'write', async (store) => {
      const { outcomes } = await runProject(project, store, {
        ...options,
        interruption: () => ({ stop: never, kill: never }),
      });
      const paths = [...outcomes.values()].map(({ result, reason }) =>
        store.objects.outputPath(result ?? assert.fail(reason), 'out'),
      );
      const outputs = new Map(
        [...outcomes.keys()].map((job, index) => [nameOf(job), readFileSync(paths[index], 'utf8')]),
      );
      assert.deepEqual(outputs, new Map([...expected].map(([name, { output }]) => [name, output])));
      const ran = [...outcomes]
        .filter(([, { status }]) => status === 'ran')
        .map(([job]) => expected.get(nameOf(job))?.seen ?? '');
      return { paths, ran };
    });
  }

  async runAndCheck(): Promise<void> {
    const { paths, ran } = await this.build(this.layout);
    this.outputPaths = paths;
    assert.equal(new Set(ran).size, ran.length, 'one run did the same work twice');
    assert.deepEqual(
      ran.filter((seen) => this.finished.has(seen)),
      [],
      'finished work ran again',
    );
    // The log may also hold a line from a killed run's last job.
    const executed = this.checkNothingRanAgain();
    assert.deepEqual(
      ran.filter((seen) => !executed.includes(seen)),
      [],
    );
    for (const { seen, output } of expectedJobs(this.study).values()) this.finished.set(seen, output);
    tally.runs++;
    tally.reused += paths.length - ran.length;
  }

  async play(): Promise<void> {
    const rounds = 3 + this.dice(3);
    const killedRound = this.dice(rounds);
    let hasKilled = false;
    for (let round = 0; round < rounds; round++) {
      for (let count = round === 0 ? 0 : 1 + this.dice(2); count > 0; count--) await this.edit();
      const hasWork = [...expectedJobs(this.study).values()].some(({ seen }) => !this.finished.has(seen));
      if (hasWork && !hasKilled && (round >= killedRound || this.dice(3) === 0)) {
        hasKilled = true;
        await this.runAndKill();
      }
      await this.runAndCheck();
    }
    await this.build(new Layout(this.rig.path('from-nothing')));
    tally.sequences++;
  }
}

/** A failure names its seed, with which the same sequences are played again. */
export async function prove(sequences: number, seed: number): Promise<void> {
  const property = fc.asyncProperty(fc.gen(), async (generate) => {
    const sequence = new Sequence((bound) => generate(fc.nat, { max: bound - 1 }));
    await sequence.play();
    rmSync(sequence.rig.folder, { recursive: true, force: true, maxRetries: 5 });
  });
  // Kills fall differently each time, so a failure cannot be shrunk.
  await fc.assert(property, { numRuns: sequences, seed, unbiased: true, endOnFailure: true });
}
