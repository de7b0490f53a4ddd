/** The jobs, and all that they follow from, the nearest first. */
export function lineageOf<Job>(jobs: Iterable<Job>, parentsOf: (job: Job) => Iterable<Job>): Job[] {
  const lineage = new Set(jobs);
  for (const job of lineage) for (const parent of parentsOf(job)) lineage.add(parent);
  return [...lineage];
}
