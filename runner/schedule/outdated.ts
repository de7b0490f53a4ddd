/** Forgets the jobs that the file can no longer give, so that their folders go and `gc` may take their results. */
import type { Variant } from '../expand/job.js';
import { groupBy } from '../groups.js';
import type { Project } from '../project.js';
import { type Ledger, slotOf } from '../store/ledger.js';

/** Two variants of one stage that no axis tells apart cannot both be jobs: an axis was added or taken away. */
function overlap(a: Variant, b: Variant): boolean {
  return Object.keys(a).every((axis) => b[axis] === undefined || b[axis] === a[axis]);
}

const axesOf = (variant: Variant): string => Object.keys(variant).sort().join();

export function forgetOutdated(ledger: Ledger, { pipeline, jobs }: Project): void {
  if (ledger.entries().length === jobs.length) return;
  const current = new Set(jobs.map((job) => ledger.get(slotOf(job))));
  // By stage and then by set of axes, since only variants with different sets can overlap.
  const variants = new Map<string, Map<string, Variant[]>>();
  for (const [name, ofStage] of groupBy(jobs, ({ stage }) => stage.name)) {
    variants.set(
      name,
      groupBy(
        ofStage.map(({ variant }) => variant),
        axesOf,
      ),
    );
  }
  for (const entry of ledger.entries().filter((entry) => !current.has(entry))) {
    const { stage, variant } = entry;
    const isInFile =
      pipeline.stages.has(stage) &&
      Object.entries(variant).every(([axis, label]) => pipeline.axes.get(axis)?.values.has(label));
    const isReplaced = [...(variants.get(stage) ?? [])].some(
      ([axes, group]) => axes !== axesOf(variant) && group.some((other) => overlap(variant, other)),
    );
    if (!isInFile || isReplaced) ledger.forget(entry);
  }
}
