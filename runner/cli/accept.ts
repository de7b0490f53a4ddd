/** `graftline accept` */

import { openProjectAround, type ProjectOptions } from '../api/open.js';
import { nameOf } from '../expand/job.js';
import { print } from '../report/text.js';
import { acceptStages } from '../schedule/accept.js';
import { Surveyor } from '../schedule/survey.js';
import { Layout } from '../store/layout.js';
import { withStore } from '../store/store.js';

export async function accept(file: string, stages: string[], options: ProjectOptions): Promise<number> {
  const project = await openProjectAround(file, stages, options);
  const by = process.env.USER || process.env.LOGNAME || 'the user';
  const accepted = await withStore(new Layout(options.artifacts), 'write', (store) =>
    acceptStages(new Surveyor(project, store), new Set(stages), by),
  );
  const lines = accepted.map(({ job, result }) => `accepted ${nameOf(job)}: ${result.accepted?.changes.join('; ')}`);
  print(lines.length > 0 ? lines : ['Nothing to accept: no result of that stage is stale.']);
  return 0;
}
