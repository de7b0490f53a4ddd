/** For `logs --follow`: says how the jobs that are with a cluster stand, whenever that changes. */
import { standingsOf } from '../execute/slurm/standing.js';
import { submissionsAt } from '../execute/submission.js';
import { describeProgress } from '../report/pace.js';
import { print } from '../report/text.js';

export class QueueNews {
  readonly #told = new Map<string, string>();
  #nextAt = 0;
  #isAnyLive = false;

  /** `poll` is the seconds between two queries. */
  constructor(readonly poll: number) {}

  /** Takes the jobs' names by their folders. Says whether any may still write to its log. */
  async tell(names: ReadonlyMap<string, string>): Promise<boolean> {
    const submitted = submissionsAt([...names.keys()]);
    if (submitted.size === 0) return false;
    if (Date.now() < this.#nextAt) return this.#isAnyLive;
    const standings = await standingsOf(submitted);
    this.#nextAt = Date.now() + this.poll * 1000;
    for (const [folder, { words, progress }] of standings) {
      const line = `${names.get(folder)}: ${[words, progress && describeProgress(progress)].filter(Boolean).join(', ')}`;
      if (this.#told.get(folder) !== line) print([line], process.stderr);
      this.#told.set(folder, line);
    }
    this.#isAnyLive = [...standings.values()].some(({ isOver }) => !isOver);
    return this.#isAnyLive;
  }
}
