/**
 * One builder per key, across runs. A claim is a symbolic link that names its owner, since making one is atomic on
 * NFS too, and since claims must outlive a lost database.
 */
import {
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { sha256 } from '../digest.js';
import { codeOf } from '../errors.js';
import { processInfo } from '../execute/processes.js';
import { linkTarget, namesIn, unlessMissing } from '../files.js';
import type { Layout } from './layout.js';

const HEARTBEAT_MS = 10_000;
/** An owner on another machine is dead after this long without a heartbeat. */
const SILENCE_MS = 120_000;

/** Processes with the same value can see one another's ids. */
function machineId(): string {
  const boot = unlessMissing(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'));
  return sha256(`${hostname()} ${boot} ${linkTarget('/proc/self/ns/pid')}`).slice(0, 10);
}

let runs = 0;

export class Claims {
  readonly #machine = machineId();
  /** Machine, process id, the process's start (ids are reused), the time, and which of the process's runs it is. */
  readonly me = [this.#machine, process.pid, processInfo(process.pid)?.start, Date.now(), runs++].join('-');
  #heartbeat: NodeJS.Timeout | undefined;

  constructor(readonly layout: Layout) {}

  #signOfLife(owner: string): string {
    return `${this.layout.folder('live')}/${owner}`;
  }

  /** Makes this process known as live, which it must be before it claims anything. */
  enter(): void {
    if (this.#heartbeat) return;
    for (const name of ['live', 'claims'] as const) mkdirSync(this.layout.folder(name), { recursive: true });
    writeFileSync(this.#signOfLife(this.me), '');
    const beat = (): void => unlessMissing(() => utimesSync(this.#signOfLife(this.me), new Date(), new Date()));
    this.#heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  }

  leave(): void {
    if (!this.#heartbeat) return;
    clearInterval(this.#heartbeat);
    this.#heartbeat = undefined;
    rmSync(this.#signOfLife(this.me), { force: true });
  }

  isLive(owner: string): boolean {
    const sign = statSync(this.#signOfLife(owner), { throwIfNoEntry: false });
    const [machine, pid, start] = owner.split('-');
    if (!sign) return false;
    if (owner === this.me) return true;
    return machine === this.#machine
      ? processInfo(Number(pid))?.start === start
      : Date.now() - sign.mtimeMs < SILENCE_MS;
  }

  describe(owner: string): string {
    const [machine, pid] = owner.split('-');
    return `process ${pid}${machine === this.#machine ? '' : ' on another machine'}`;
  }

  /** When each other live process began. */
  liveSince(): number[] {
    const others = namesIn(this.layout.folder('live')).filter((owner) => owner !== this.me && this.isLive(owner));
    return others.map((owner) => Number(owner.split('-')[3]));
  }

  /** The live owner of a claim, if it has one. */
  holder(name: string): string | undefined {
    const path = `${this.layout.folder('claims')}/${name}`;
    // Most keys have no claim, and an error is slow to make.
    const owner = lstatSync(path, { throwIfNoEntry: false }) && linkTarget(path);
    return owner && this.isLive(owner) ? owner : undefined;
  }

  /** Takes the claim and gives undefined, or gives its live owner. */
  take(name: string): string | undefined {
    const path = `${this.layout.folder('claims')}/${name}`;
    for (;;) {
      try {
        symlinkSync(this.me, path);
        return undefined;
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
      }
      const owner = linkTarget(path);
      if (owner === undefined) continue;
      if (this.isLive(owner)) return owner;
      // Removing a dead owner's claim is itself claimed, lest a slower rival remove the new one.
      const removal = `after-${sha256(`${name} ${owner}`).slice(0, 24)}`;
      const rival = this.take(removal);
      if (rival) return rival;
      if (linkTarget(path) === owner) unlinkSync(path);
      this.release(removal);
    }
  }

  release(name: string): void {
    const path = `${this.layout.folder('claims')}/${name}`;
    if (linkTarget(path) === this.me) unlinkSync(path);
  }

  /** Clears what dead processes left. */
  sweep(): void {
    for (const name of namesIn(this.layout.folder('claims'))) {
      if (!this.holder(name) && !this.take(name)) this.release(name);
    }
    for (const owner of namesIn(this.layout.folder('live'))) {
      if (!this.isLive(owner)) rmSync(this.#signOfLife(owner), { force: true });
    }
  }
}
