/** What Slurm's job states mean, after JOB STATE CODES in squeue(1). */
import type { Sighting } from './commands.js';

const ENDED = /^(COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY|BOOT_FAIL|DEADLINE|PREEMPTED|NODE_FAIL)$/;
const LIVE =
  /^(PENDING|CONFIGURING|RUNNING|COMPLETING|SUSPENDED|STOPPED|REQUEUED|REQUEUE_FED|RESIZING|SIGNALING|STAGE_OUT)$/;
const HELD = /^(REQUEUE_HOLD|RESV_DEL_HOLD|SPECIAL_EXIT)$/;
const STUCK = /Held|Hold|held|NeverSatisfied|Partition\w*Limit|PartitionConfig|Invalid|BadConstraints|Max\w+PerJob/;

export const hasEnded = ({ state }: Sighting): boolean => ENDED.test(state);

/** Slurm may yet put it back in the queue. */
export const mayReturn = ({ state }: Sighting): boolean => state === 'PREEMPTED' || state === 'NODE_FAIL';

export const isKnown = ({ state }: Sighting): boolean => [ENDED, LIVE, HELD].some((states) => states.test(state));

/** It will not start until a person does something. */
export function isStuck({ state, reason }: Sighting): boolean {
  return HELD.test(state) || (state === 'PENDING' && STUCK.test(reason));
}

/** Such as "Slurm job 12 is pending (Priority)". */
export function describeSighting(sighting: Sighting): string {
  const { id, state, reason, node } = sighting;
  const words = state.toLowerCase().replaceAll('_', ' ');
  if (hasEnded(sighting)) return `Slurm job ${id} has ended (${words})`;
  if (state === 'RUNNING') return `Slurm job ${id} is running on ${node}`;
  return `Slurm job ${id} is ${words}${reason === 'None' ? '' : ` (${reason})`}`;
}
