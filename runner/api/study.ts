/** What `table`, `diff` and `report` begin and end with. */
import { Layout } from '../store/layout.js';
import { withStore } from '../store/store.js';
import { Study } from '../table/study.js';
import { giveWarnings, openProjectAround, type ProjectOptions } from './open.js';

export async function withStudy<T>(
  file: string,
  stages: readonly string[],
  options: ProjectOptions,
  work: (study: Study) => Promise<T>,
): Promise<T> {
  const project = await openProjectAround(file, stages, options);
  return withStore(new Layout(options.artifacts), 'read', async (store) => {
    const study = await Study.open(project, store);
    const outcome = await work(study);
    giveWarnings(study.warnings, options);
    return outcome;
  });
}
