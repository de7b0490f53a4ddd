/** What `table`, `diff` and `report` begin and end with. */
import { print } from '../report/text.js';
import { Layout } from '../store/layout.js';
import { withStore } from '../store/store.js';
import { Study } from '../table/study.js';
import { openProjectAround, type ProjectOptions } from './options.js';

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
    print(
      [...study.warnings].map((warning) => `warning: ${warning}`),
      process.stderr,
    );
    return outcome;
  });
}
