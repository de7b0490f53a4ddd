/** The output folder of `graftline stage`. Outputs appear there whole or not at all. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { canonicalJson, sha256 } from '../digest.js';
import { shownPath, UsageError } from '../errors.js';
import { leadsWithin, namesIn, remove, statOf, unlessMissing } from '../files.js';
import { fileNameOf } from '../read/model.js';
import type { StageDefinition } from '../stage.js';
import { walk } from '../store/hasher.js';
import type { StageCall } from './stage-arguments.js';

/** Lists the folders that this command made, and so may replace. */
const MADE_HERE = '.graftline-outputs';

function stampsOf(path: string): string[] {
  const stats = statOf(path);
  // A pipe is never the same twice.
  if (!stats?.isFile() && !stats?.isDirectory()) return [String(process.pid)];
  return [...walk(path, (inner) => inner.includes('/.graftline-'))]
    .filter(({ stats }) => stats.isFile())
    .map(({ path, stats }) => `${path} ${stats.ino} ${stats.ctimeNs}`);
}

export class StageFolder {
  /** Where the stage writes, and where each output ends up. */
  readonly drafts: Record<string, string> = {};
  readonly outputs: Record<string, string> = {};
  /** Found again by the same call on the same inputs. */
  readonly checkpoint: string;
  readonly #drafts: string;
  readonly #made: Set<string>;

  constructor(
    readonly folder: string,
    readonly definition: StageDefinition,
    { inputs, settings }: StageCall,
  ) {
    const { name, version, shared, outputs } = definition;
    if (statOf(folder)?.isDirectory() === false)
      throw new UsageError(`-o takes a folder, and ${shownPath(folder)} is a file`);
    this.#made = new Set(unlessMissing(() => readFileSync(join(folder, MADE_HERE), 'utf8'))?.split('\n'));
    const paths = Object.values(inputs).flat();
    for (const output of Object.keys(outputs)) {
      const path = join(folder, fileNameOf(outputs, output));
      const isMadeHere = this.#made.has(fileNameOf(outputs, output));
      // Such as `scores`, which is an output of one stage and a column of the corpus that it reads.
      const isPartOf = (input: string): boolean => !isMadeHere && existsSync(path) && leadsWithin(path, input);
      if (paths.some((input) => leadsWithin(input, path) || isPartOf(input))) {
        throw new UsageError(`the output ${shownPath(path)} would replace an input; choose another folder with -o`);
      }
      if (namesIn(path).length > 0 && !isMadeHere) {
        throw new UsageError(
          `the output would replace the folder ${shownPath(path)}; move it, or choose another folder with -o`,
        );
      }
      this.outputs[output] = path;
    }
    const call = sha256(canonicalJson([name, version, shared ?? {}, settings, inputs, paths.map(stampsOf)]));
    this.checkpoint = join(folder, `.graftline-checkpoint-${call.slice(0, 16)}`);
    mkdirSync(this.checkpoint, { recursive: true });
    // The same name each time, so that what a killed call left is cleared by the next.
    this.#drafts = join(folder, `.graftline-partial-${call.slice(0, 16)}`);
    remove(this.#drafts);
    for (const [output, { kind }] of Object.entries(outputs)) {
      this.drafts[output] = join(this.#drafts, fileNameOf(outputs, output));
      mkdirSync(kind === 'folder' ? this.drafts[output] : dirname(this.drafts[output]), { recursive: true });
    }
  }

  publish(): void {
    const folders = Object.keys(this.drafts).filter((output) => statOf(this.drafts[output])?.isDirectory());
    for (const output of folders) this.#made.add(fileNameOf(this.definition.outputs, output));
    if (folders.length > 0) writeFileSync(join(this.folder, MADE_HERE), [...this.#made].join('\n'));
    for (const [output, path] of Object.entries(this.outputs)) {
      if (folders.includes(output) || statOf(path)?.isDirectory()) remove(path);
      mkdirSync(dirname(path), { recursive: true });
      renameSync(this.drafts[output], path);
    }
    remove(this.checkpoint);
  }

  tidy(): void {
    remove(this.#drafts);
    if (namesIn(this.checkpoint).length === 0) remove(this.checkpoint);
  }
}
