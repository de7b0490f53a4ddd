/** The progress of one piece of work: redrawn in place on a terminal, and elsewhere a line now and then. */
import type { Progress } from '../stage.js';
import { nextReportAt, Pace } from './pace.js';
import { canRedraw, print, printable } from './text.js';

const REDRAW_SECONDS = 0.1;

export class ProgressLine {
  readonly #pace = new Pace();
  readonly #isLive = canRedraw();
  #showAt = this.#isLive ? 0 : 2;

  note(progress: Progress, prefix = ''): void {
    this.#pace.note(progress);
    const { seconds } = this.#pace;
    if (seconds < this.#showAt) return;
    this.#showAt = this.#isLive ? seconds + REDRAW_SECONDS : nextReportAt(seconds);
    const line = prefix + this.#pace.describe();
    const { stderr } = process;
    if (this.#isLive) stderr.write(`\r${printable(line).slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
    else print([line], stderr);
  }

  /** Before anything else is written. */
  clear(): void {
    if (this.#isLive) process.stderr.write('\r\x1b[K');
  }
}
