/** How far through its bytes a command is. */
import { ProgressLine } from '../report/progress-line.js';
import { formatSize } from '../units.js';

const BAR_WIDTH = 20;

export class ByteProgress extends ProgressLine {
  #done = 0;

  constructor(
    readonly verb: string,
    readonly total: number,
  ) {
    super();
  }

  add(bytes: number): void {
    this.#done += bytes;
    const [done, total] = [Math.min(this.#done, this.total), this.total];
    const bar = '#'.repeat(Math.round((BAR_WIDTH * done) / (total || 1))).padEnd(BAR_WIDTH, '-');
    this.note({ done, total, detail: `${formatSize(done)} of ${formatSize(total)}` }, `${this.verb} [${bar}] `);
  }
}
