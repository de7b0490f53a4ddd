/** A user's reward. It is bundled from the job's input alone, so all the code that it runs is in the job's key. */
import { mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { type BuildFailure, build, type Plugin } from 'esbuild';
import { InputError } from '../../runner/stage.js';

export interface Sample {
  readonly source: string;
  readonly reference: string;
  readonly translation: string;
  /** If the corpus has labels. */
  readonly label?: string;
  readonly bleu: number;
  /** The classifier's probability of `label`, if a classifier is given. */
  readonly classifier?: number;
}

export type OwnReward = (samples: readonly Sample[]) => Promise<number[]>;

const ADVICE =
  'A reward can import only what its input holds: give a folder that has both, and name the module in `entry`.';

function confinedTo(input: string): Plugin {
  return {
    name: 'confined',
    setup(bundler): void {
      bundler.onLoad({ filter: /./ }, ({ path }) =>
        (path + sep).startsWith(input + sep) ? undefined : { errors: [{ text: 'This import is outside the input' }] },
      );
    },
  };
}

async function bundle(input: string, entry: string): Promise<string> {
  const folder = dirname(entry);
  const { outputFiles } = await build({
    entryPoints: [entry],
    absWorkingDir: folder,
    outfile: join(folder, 'reward.mjs'),
    write: false,
    bundle: true,
    // The input is a link, and what lies beside its target is not in the key. Nor is a tsconfig.json above it.
    preserveSymlinks: true,
    tsconfigRaw: {},
    plugins: [confinedTo(input)],
    format: 'esm',
    platform: 'node',
    target: 'node20',
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    sourcemap: 'inline',
    sourceRoot: `${pathToFileURL(folder).href}/`,
    logLevel: 'silent',
  }).catch(({ errors: [{ text, location }] }: BuildFailure) => {
    const place = location ? `${join(folder, location.file)}:${location.line}:${location.column + 1}` : entry;
    throw new InputError(`${place}: ${text}.${/^Could not resolve|outside the input/.test(text) ? ` ${ADVICE}` : ''}`);
  });
  return outputFiles[0].text;
}

/** From a file, since a stack that passes through a data: URL holds all of its text. */
async function importCode(code: string): Promise<{ default?: unknown }> {
  const folder = await mkdtemp(join(tmpdir(), 'graftline-reward-'));
  try {
    await writeFile(join(folder, 'reward.mjs'), code);
    process.setSourceMapsEnabled(true);
    return await import(pathToFileURL(join(folder, 'reward.mjs')).href);
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** `input` is the module, or a folder in which it has the path `entry`. */
export async function loadOwnReward(input: string, entry: string): Promise<OwnReward> {
  const path = (await stat(input)).isDirectory() ? join(input, entry) : input;
  if (!(await stat(path).catch(() => undefined))?.isFile()) {
    throw new InputError(`${input} has no file ${entry}. Name the reward's module in \`entry\`.`);
  }
  const { default: reward } = await importCode(await bundle(input, path));
  if (typeof reward !== 'function') {
    throw new InputError(`${path} must \`export default\` a function from a list of samples to a list of numbers.`);
  }
  return async (samples) => {
    const given = await reward(samples);
    const rewards: number[] = Array.isArray(given) || ArrayBuffer.isView(given) ? Array.from(given as number[]) : [];
    if (rewards.length !== samples.length) {
      const found = inspect(given, { maxArrayLength: 5, breakLength: Infinity });
      throw new InputError(`${path} must give one number for each of ${samples.length} samples, but gave ${found}.`);
    }
    const bad = rewards.findIndex((value) => !Number.isFinite(value));
    if (bad < 0) return rewards;
    const translation = JSON.stringify(samples[bad].translation);
    throw new InputError(
      `${path} gave ${inspect(rewards[bad])}, and no finite number, for the translation ${translation}.`,
    );
  };
}
