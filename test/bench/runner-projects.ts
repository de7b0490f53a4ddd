/** The same chains of trivial commands, written for Graftline, DVC and Wireit. */
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { MAIN } from './timing.js';

const CHAINS = 10;

/** Copies its inputs and adds a word. The first and the last of each chain read a file of the user's. */
interface Step {
  readonly name: string;
  readonly parent?: string;
  readonly source?: string;
  readonly word: string;
}

export function chains(jobs: number, edit = ''): Step[] {
  const length = jobs / CHAINS;
  return Array.from({ length: jobs }, (_, index) => {
    const [chain, position] = [Math.floor(index / length), index % length];
    const name = `c${chain}-s${position}`;
    return {
      name,
      parent: position > 0 ? `c${chain}-s${position - 1}` : undefined,
      source: position === 0 || position === length - 1 ? `in/${name}.txt` : undefined,
      word: index === jobs - 1 ? name + edit : name,
    };
  });
}

export function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const outputOf = (name: string): string => `out/${name}.txt`;
const readsOf = ({ parent, source }: Step): string[] =>
  [parent && outputOf(parent), source].flatMap((path) => path ?? []);

/** The last line of an output is all that is passed on, so that a longer chain is not more work for each job. */
const commandOf = (step: Step): string =>
  `{ tail -qn1 ${readsOf(step).join(' ')}; echo ${step.word}; } > ${outputOf(step.name)}`;

export interface Tool {
  readonly name: string;
  readonly command: readonly string[];
  readonly env?: Record<string, string>;
  describe(folder: string, steps: readonly Step[]): void;
  initialize?(folder: string): Promise<unknown>;
  /** Gives the project the state of a finished run, for a tool whose own first run was cut short. */
  finish?(folder: string, steps: readonly Step[]): Promise<void>;
  outputPath(folder: string, step: Step): string;
}

export const graftline: Tool = {
  name: 'Graftline',
  command: [process.execPath, MAIN, 'run', 'chains.yaml'],
  describe(folder, steps) {
    const stages = steps.map(({ name, parent, source, word }) => {
      const inputs = Object.entries({ text: parent && `$${parent}.out`, source }).filter(([, path]) => path);
      const run = `{ tail -qn1 ${inputs.map(([input]) => `"$${input}"`).join(' ')}; echo ${word}; } > "$out"`;
      return [name, { inputs: Object.fromEntries(inputs), outputs: { out: 'out.txt' }, run }];
    });
    write(join(folder, 'chains.yaml'), stringify({ stages: Object.fromEntries(stages) }));
  },
  outputPath: (folder, { name }) => join(folder, 'artifacts/chains', name, 'default/out.txt'),
};

export function wireit(installation: string): Tool {
  return {
    name: 'Wireit',
    command: ['npm', 'run', '--silent', 'all'],
    // Its local cache is off wherever CI is set.
    env: { WIREIT_CACHE: 'local', WIREIT_LOGGER: 'quiet-ci' },
    describe(folder, steps) {
      const scripts = steps.map((step) => [
        step.name,
        {
          command: commandOf(step),
          dependencies: step.parent ? [step.parent] : [],
          files: step.source ? [step.source] : [],
          output: [outputOf(step.name)],
        },
      ]);
      const leaves = steps.filter(({ parent, source }) => parent && source).map(({ name }) => name);
      const config = { all: { dependencies: leaves }, ...Object.fromEntries(scripts) };
      const names = Object.fromEntries(Object.keys(config).map((name) => [name, 'wireit']));
      write(join(folder, 'package.json'), JSON.stringify({ private: true, scripts: names, wireit: config }, null, 2));
    },
    initialize: async (folder) => symlinkSync(join(installation, 'node_modules'), join(folder, 'node_modules')),
    outputPath: (folder, { name }) => join(folder, outputOf(name)),
  };
}

export function dvc(program: string, scratch: string): Tool {
  const env = { DVC_NO_ANALYTICS: '1', DVC_SITE_CACHE_DIR: join(scratch, 'dvc-site') };
  return {
    name: 'DVC',
    command: [program, 'repro', '--quiet'],
    env,
    describe(folder, steps) {
      const stages = steps.map((step) => [
        step.name,
        { cmd: commandOf(step), deps: readsOf(step), outs: [outputOf(step.name)] },
      ]);
      write(join(folder, 'dvc.yaml'), stringify({ stages: Object.fromEntries(stages) }));
    },
    async initialize(cwd) {
      await execa(program, ['init', '--no-scm', '--quiet'], { cwd, env });
      await execa(program, ['config', 'core.check_update', 'false'], { cwd, env });
    },
    async finish(cwd, steps) {
      for (const lock of ['lock', 'rwlock', 'rwlock.lock']) rmSync(join(cwd, '.dvc/tmp', lock), { force: true });
      await execa('bash', ['-e'], { cwd, input: steps.map(commandOf).join('\n') });
      const record = (path: string): object => {
        const text = readFileSync(join(cwd, path), 'utf8');
        const md5 = createHash('md5').update(text).digest('hex');
        const cached = join(cwd, '.dvc/cache/files/md5', md5.slice(0, 2), md5.slice(2));
        rmSync(cached, { force: true });
        write(cached, text);
        return { path, hash: 'md5', md5, size: text.length };
      };
      const stages = steps.map((step) => [
        step.name,
        { cmd: commandOf(step), deps: readsOf(step).sort().map(record), outs: [record(outputOf(step.name))] },
      ]);
      write(
        join(cwd, 'dvc.lock'),
        stringify({ schema: '2.0', stages: Object.fromEntries(stages) }, { version: '1.1' }),
      );
    },
    outputPath: (folder, { name }) => join(folder, outputOf(name)),
  };
}
