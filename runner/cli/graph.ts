/** `graftline graph` */

import type { ProjectOptions } from '../api/open.js';
import { loadProject } from '../project.js';
import { GRAPH_FORMATS, graphOf } from '../report/graph.js';
import { print } from '../report/text.js';

interface Options extends ProjectOptions {
  readonly format: keyof typeof GRAPH_FORMATS;
  readonly variants?: boolean;
}

export async function graph(
  file: string,
  stages: string[],
  { plan, only, set, format, variants }: Options,
): Promise<number> {
  const { jobs } = await loadProject({ file, stages, plans: plan, only, set, needsFiles: false });
  print(GRAPH_FORMATS[format](graphOf(jobs, variants ? 'jobs' : 'stages')));
  return 0;
}
