/** How submitted jobs stand, for the commands that only look. */
import type { Progress } from '../../stage.js';
import type { StageEvent } from '../stage-job.js';
import { type Submission, titleOf } from '../submission.js';
import { readFrom } from '../tail.js';
import { JOB_FILES } from '../wrapper.js';
import { SlurmError } from './commands.js';
import { Exchange } from './exchange.js';
import { describeSighting, hasEnded } from './states.js';
import { Watcher } from './watcher.js';

export interface Standing {
  readonly id?: string;
  /** Slurm's own, or FORGOTTEN when the queue no longer lists the job, or UNKNOWN when it could not be asked. */
  readonly state: string;
  readonly words: string;
  /** Known to have ended. */
  readonly isOver: boolean;
  /** The last that a running built-in stage or module has reported. */
  readonly progress?: Progress;
}

function lastProgress(folder: string): Progress | undefined {
  // The first line may be cut, and the last still being written.
  const lines = readFrom(`${folder}/${JOB_FILES.events}`, -16_384).toString().split('\n').slice(0, -1);
  const line = lines.findLast((each) => each.startsWith('{"type":"progress"') && each.endsWith('}}'));
  return line ? (JSON.parse(line) as Extract<StageEvent, { type: 'progress' }>).progress : undefined;
}

async function standingOf(folder: string, submission: Submission, watcher: Watcher): Promise<Standing> {
  const answer = await watcher.next(submission);
  const title = titleOf(submission);
  const { id } = submission;
  if (answer instanceof SlurmError) {
    const isOver = new Exchange(folder, submission.name).readReport() !== undefined && answer.isMissing;
    return {
      id,
      state: 'UNKNOWN',
      words: `${title} ${isOver ? 'has ended' : `was submitted (${answer.message})`}`,
      isOver,
    };
  }
  if (!answer) return { id, state: 'FORGOTTEN', words: `${title} is no longer in the queue`, isOver: true };
  return {
    id: answer.id,
    state: answer.state,
    words: describeSighting(answer),
    isOver: hasEnded(answer),
    progress: answer.state === 'RUNNING' ? lastProgress(folder) : undefined,
  };
}

/** One query for all. Both maps go by the job's folder. */
export async function standingsOf(submissions: ReadonlyMap<string, Submission>): Promise<Map<string, Standing>> {
  const watcher = new Watcher(0, () => undefined);
  const asked = [...submissions].map(
    async ([folder, submission]) => [folder, await standingOf(folder, submission, watcher)] as const,
  );
  return new Map(await Promise.all(asked));
}
