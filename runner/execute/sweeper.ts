/** Removes the folders of finished jobs in the background: that can take longer than a short job itself. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync } from 'node:fs';
import { remove } from '../files.js';
import { attempt, endOf } from './processes.js';

const BATCH_MS = 500;

export class Sweeper {
  readonly #waiting: string[] = [];
  #timer: NodeJS.Timeout | undefined;
  #sweeping: Promise<unknown> = Promise.resolve();

  /** What cannot be removed stays in `trash`, for `gc`. */
  constructor(readonly trash: string) {}

  discard(folder: string): void {
    const moved = `${this.trash}/${randomUUID()}`;
    mkdirSync(this.trash, { recursive: true });
    renameSync(folder, moved);
    this.#waiting.push(moved);
    this.#timer ??= setTimeout(() => this.#sweep(), BATCH_MS);
  }

  #sweep(): void {
    const batch = this.#waiting.splice(0);
    this.#timer = undefined;
    this.#sweeping = this.#sweeping.then(() => endOf(spawn('rm', ['-rf', ...batch], { stdio: 'ignore' })));
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    // Starting `rm` takes longer than removing a folder or two.
    if (this.#waiting.length > 2) this.#sweep();
    for (const folder of this.#waiting.splice(0)) attempt(() => remove(folder));
    await this.#sweeping;
  }
}
