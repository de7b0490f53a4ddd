/** Streams a planned archive into its file, checking every byte on the way. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { type Pack, pack } from 'tar-stream';
import { Mistakes, UsageError } from '../errors.js';
import { machineCpus } from '../schedule/capacity.js';
import { sizeOf } from '../store/content.js';
import { gzip } from './gzip.js';
import type { Member } from './member.js';
import type { ArchivePlan } from './plan.js';
import { type Finding, Search } from './privacy.js';
import { ByteProgress } from './progress.js';
import { OR_ALLOW } from './project-members.js';
import { undoUnlessFinished } from './unfinished.js';

/** One thread reads, hashes and searches, and cannot keep more than these busy. */
const MOST_THREADS = 8;

const FILE_TIME = new Date('2000-01-01T00:00:00Z');

export interface Written {
  readonly size: number;
  readonly digest: string;
}

async function lineAt(member: Member, offset: number): Promise<number> {
  let [line, left] = [1, offset];
  for await (const chunk of member.chunks()) {
    for (let at = chunk.indexOf(10); at >= 0 && at < left; at = chunk.indexOf(10, at + 1)) line++;
    left -= chunk.length;
    if (left <= 0) break;
  }
  return line;
}

async function refusal(member: Member, { what, isSecret, offset }: Finding): Promise<string> {
  const advice = [member.remedy ?? 'remove it', ...(isSecret ? [] : [OR_ALLOW])].join(', ');
  return `${member.shown} has ${what} in line ${await lineAt(member, offset)}; ${advice}`;
}

class Packer {
  readonly #mistakes = new Mistakes();
  /** The rest is then only searched, so that the user hears of all at once. */
  #isRefused = false;

  constructor(
    readonly plan: ArchivePlan,
    readonly tar: Pack,
    readonly progress: ByteProgress,
  ) {}

  async run(): Promise<void> {
    for (const member of this.plan.members) await this.#add(member);
    this.#mistakes.throwIfAny();
    this.tar.finalize();
  }

  async #add(member: Member): Promise<void> {
    const { path, type, size, digest } = member.entry;
    const header = { name: `${this.plan.name}/${path}`, mtime: FILE_TIME, size, mode: type === 'file' ? 0o644 : 0o755 };
    if (type === 'folder') {
      if (!this.#isRefused)
        this.tar.entry({ ...header, name: `${header.name}/`, type: 'directory' }, '').on('error', ignore);
      return;
    }
    const sink = this.#isRefused ? undefined : this.tar.entry({ ...header, type: 'file' }).on('error', ignore);
    const hash = createHash('sha256');
    const search = new Search(this.plan.privacy);
    for await (const chunk of member.chunks()) {
      hash.update(chunk);
      search.add(chunk);
      this.progress.add(chunk.length);
      if (sink && !sink.write(chunk)) await once(sink, 'drain');
    }
    if (hash.digest('hex') !== digest)
      throw new UsageError(`${member.shown} is not what the jobs saw or made; run "graftline verify" and "run" first`);
    if (sink) await once(sink.end(undefined), 'close');
    const finding = search.end();
    if (!finding) return;
    this.#isRefused = true;
    this.#mistakes.add(undefined, await refusal(member, finding));
  }
}

/** An entry's error is the whole stream's too, and is heard there. */
function ignore(): void {}

async function writeTo(descriptor: number, plan: ArchivePlan): Promise<Written> {
  const progress = new ByteProgress('packing', sizeOf(plan.members.map(({ entry }) => entry)));
  const tar = pack();
  new Packer(plan, tar, progress).run().catch((error) => tar.destroy(error));
  const hash = createHash('sha256');
  let size = 0;
  try {
    for await (const block of gzip(tar as AsyncIterable<Uint8Array>, Math.min(machineCpus(), MOST_THREADS))) {
      writeFileSync(descriptor, block);
      hash.update(block);
      size += block.length;
    }
  } finally {
    progress.clear();
  }
  // The originals may be deleted as soon as the command has ended.
  fsyncSync(descriptor);
  return { size, digest: hash.digest('hex') };
}

/** The file appears whole or not at all, and an earlier one stays until then. */
export function writeArchive(plan: ArchivePlan, file: string): Promise<Written> {
  const partial = `${file}.${process.pid}.partial`;
  return undoUnlessFinished(
    async () => {
      const descriptor = openSync(partial, 'wx');
      const written = await writeTo(descriptor, plan).finally(() => closeSync(descriptor));
      renameSync(partial, file);
      return written;
    },
    () => rmSync(partial, { force: true }),
  );
}
