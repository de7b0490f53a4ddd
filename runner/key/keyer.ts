/** Works out a job's key, and with it the list of all that must be put in its folder. The two cannot drift apart. */
import { realpathSync } from 'node:fs';
import { basename, dirname, extname, relative } from 'node:path';
import { canonicalJson } from '../digest.js';
import { codeOf, located, messageOf, shownPath, UsageError } from '../errors.js';
import { type Job, nameOf, type OutputInput, type SourceInput } from '../expand/job.js';
import { isWithin } from '../files.js';
import { fileNameOf, type Stage } from '../read/model.js';
import { RESTORED_FOLDER } from '../read/restored.js';
import type { Site } from '../read/site.js';
import { type Content, contentOfText, fingerprint, isFolder, partOf, pathIn } from '../store/content.js';
import type { Scan } from '../store/hasher.js';
import type { Result } from '../store/results.js';
import type { Store } from '../store/store.js';
import { listed } from '../words.js';
import { type KeyParts, keyOf } from './parts.js';
import { Tools } from './tools.js';

/** A file or folder that a job is given. */
export interface Supply {
  /** An input's name, `name/entry` within a gather or list, or a path of `files`. */
  readonly name: string;
  readonly extension: string;
  readonly content: Content;
  /** The name that the user knows it by. */
  readonly shown: string;
  readonly from:
    | { kind: 'source'; path: string; stamp: string }
    | { kind: 'stored'; path: string }
    | { kind: 'text'; text: string };
}

export interface Keyed {
  /** Undefined while a parent has no result; `parts` then lacks those inputs. */
  readonly key: string | undefined;
  readonly parts: KeyParts;
  readonly inputs: readonly Supply[];
  readonly files: readonly Supply[];
}

/** A path after `$stage.output` that the output turned out not to hold. */
export class MissingInput extends Error {}

/** Litter that tools leave in a folder of code. It is neither keyed nor copied. */
const LITTER = new Set(['.git', '__pycache__', '.DS_Store']);

/** `.txt`, or `.de.gz`: tools go by it, so the job sees it. */
function extensionOf(path: string, content: Content): string {
  if (isFolder(content)) return '';
  const last = extname(path);
  return /^\.(gz|bz2|xz|zst)$/i.test(last) ? extname(basename(path, last)) + last : last;
}

function codeOfStage({ work }: Stage): KeyParts['code'] {
  if (work.kind === 'command') return { command: work.script };
  if (work.kind === 'module') return work.module.identity;
  const { name, version, shared = {} } = work.definition;
  const versions = Object.entries(shared).map(([part, number]) => [`version of ${part}`, String(number)]);
  return { stage: name, version: String(version), ...Object.fromEntries(versions) };
}

function outputsOf({ outputs }: Stage): KeyParts['outputs'] {
  const named: Record<string, string> = {};
  for (const name in outputs) named[name] = fileNameOf(outputs, name) + (outputs[name].kind === 'folder' ? '/' : '');
  return named;
}

function partsOfFiles(files: readonly Supply[]): KeyParts['files'] {
  return Object.fromEntries(
    files.flatMap(({ name, content }) =>
      content.map((entry) => [
        pathIn(name, entry).replace(/^\.\//, ''),
        entry.type === 'folder' ? 'folder' : fingerprint([entry]),
      ]),
    ),
  );
}

export class Keyer {
  readonly tools: Tools;
  /** Each of the user's files is looked at once in a run, however many jobs read it. */
  readonly #scans = new Map<string, { source: SourceInput; isCode: boolean; scan: Scan }>();

  constructor(
    readonly store: Store,
    site: Site,
    readonly pipelineFile: string,
  ) {
    this.tools = new Tools(site, store.hasher, store.layout.folder('work'));
  }

  async key(job: Job, resultOf: (parent: Job) => Result | undefined): Promise<Keyed> {
    const inputs: Supply[] = [];
    const inputParts: Record<string, string> = {};
    let isComplete = true;
    for (const [name, input] of job.inputs) {
      const isMany = 'entries' in input;
      if (isMany) inputParts[name] = input.kind;
      for (const [entry, single] of isMany ? input.entries : [['', input] as const]) {
        const path = pathIn(name, { path: entry });
        const found =
          single.kind === 'source'
            ? await this.#source(path, single, false)
            : this.#output(path, single, resultOf(single.job));
        isComplete &&= found !== undefined;
        if (!found) continue;
        const supply = input.kind === 'gather' ? { ...found, extension: '' } : found;
        inputs.push(supply);
        inputParts[path] = `${fingerprint(supply.content)} ${supply.extension}`.trimEnd();
      }
    }
    const files: Supply[] = [];
    for (const [name, source] of job.files) {
      // A pattern such as **/*.txt must not match the results themselves.
      if (!isWithin(source.path, this.store.layout.artifacts)) files.push(await this.#source(name, source, true));
    }
    // In the order of the alphabet, which spares the key a sort.
    const parts: KeyParts = {
      code: codeOfStage(job.stage),
      env: job.env,
      files: partsOfFiles(files),
      format: 1,
      gpus: job.stage.work.kind === 'command' ? (job.resources.gpus ?? 0) : 0,
      inputs: inputParts,
      outputs: outputsOf(job.stage),
      programs: await this.tools.programs(job),
      settings: job.settings,
      tools: job.tools.length > 0 ? await this.tools.probes(job) : {},
    };
    return { key: isComplete ? keyOf(parts) : undefined, parts, inputs, files };
  }

  /** A look at a source as it is now. */
  scan(path: string, isCode: boolean): Promise<Scan> {
    const { artifacts } = this.store.layout;
    const isArtifacts = (inner: string): boolean =>
      inner.endsWith(basename(artifacts)) && realpathSync(inner) === artifacts;
    const isSkipped = (name: string): boolean => name === RESTORED_FOLDER || (isCode && LITTER.has(name));
    return this.store.hasher.scan(path, (inner) => isArtifacts(inner) || isSkipped(basename(inner)));
  }

  async #source(name: string, source: SourceInput, isCode: boolean): Promise<Supply> {
    const { path, place, leftOut } = source;
    const id = `${isCode} ${path}`;
    let scan = leftOut ? { content: leftOut, stamp: '' } : this.#scans.get(id)?.scan;
    try {
      scan ??= await this.scan(path, isCode);
    } catch (error) {
      if (codeOf(error).startsWith('SQLITE')) throw error;
      throw new UsageError(located(place, `cannot read ${shownPath(path)}: ${messageOf(error)}`));
    }
    if (!leftOut) this.#scans.set(id, { source, isCode, scan });
    const { content, stamp } = scan;
    const extension = isCode ? '' : extensionOf(path, content);
    return { name, extension, content, shown: shownPath(path), from: { kind: 'source', path, stamp } };
  }

  #output(name: string, { job, output, path }: OutputInput, result: Result | undefined): Supply | undefined {
    if (!result) return undefined;
    const shown = pathIn(`${nameOf(job)}.${output}`, { path });
    if (output === 'metrics') {
      const text = `${canonicalJson(result.metrics)}\n`;
      return { name, extension: '.json', content: contentOfText(text), shown, from: { kind: 'text', text } };
    }
    const whole = result.outputs[output].content;
    const content = partOf(whole, path);
    if (content.length === 0) {
      const held = isFolder(whole)
        ? `it holds ${listed(whole.slice(1).map((entry) => entry.path)) || 'nothing'}`
        : 'it is a file';
      throw new MissingInput(`the output ${nameOf(job)}.${output} has no "${path}": ${held}`);
    }
    const stored = pathIn(this.store.objects.outputPath(result, output), { path });
    return { name, extension: extensionOf(stored, content), content, shown, from: { kind: 'stored', path: stored } };
  }

  /** The sources that are no longer as they were keyed. Jobs that are keyed from now on see them as they are. */
  async refresh(): Promise<string[]> {
    const changed = new Set<string>();
    for (const [id, { source, isCode, scan }] of this.#scans) {
      const now = await this.scan(source.path, isCode).catch(() => undefined);
      if (!now || fingerprint(now.content) !== fingerprint(scan.content)) changed.add(source.path);
      if (now) this.#scans.set(id, { source, isCode, scan: now });
      else this.#scans.delete(id);
    }
    return [...changed];
  }

  /** Where each input came from, in words that hold on another machine too. */
  sourcesOf({ inputs }: Keyed): Record<string, string> {
    const folder = dirname(this.pipelineFile);
    return Object.fromEntries(
      inputs.map(({ name, from, shown }) => [name, from.kind === 'source' ? relative(folder, from.path) : shown]),
    );
  }
}
