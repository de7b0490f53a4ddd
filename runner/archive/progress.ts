/** How far through its bytes a command is: a bar on a terminal, and elsewhere a line now and then. */

import { nextReportAt, Pace } from '../report/pace.js';
import { canRedraw } from '../report/text.js';
import { formatSize } from '../units.js';

const BAR_WIDTH = 20;
const REDRAW_SECONDS = 0.1;

export class ByteProgress {
  readonly #pace = new Pace();
  readonly #isLive = canRedraw();
  #showAt = this.#isLive ? 0 : 2;
  #done = 0;

  constructor(
    readonly verb: string,
    readonly total: number,
  ) {}

  add(bytes: number): void {
    this.#done += bytes;
    const { seconds } = this.#pace;
    if (seconds < this.#showAt) return;
    this.#showAt = this.#isLive ? seconds + REDRAW_SECONDS : nextReportAt(seconds);
    const [done, total] = [Math.min(this.#done, this.total), this.total];
    this.#pace.note({ done, total, detail: `${formatSize(done)} of ${formatSize(total)}` });
    const bar = '#'.repeat(Math.round((BAR_WIDTH * done) / (total || 1))).padEnd(BAR_WIDTH, '-');
    const line = `${this.verb} [${bar}] ${this.#pace.describe()}`;
    process.stderr.write(this.#isLive ? `\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K` : `${line}\n`);
  }

  close(): void {
    if (this.#isLive) process.stderr.write('\r\x1b[K');
  }
}
