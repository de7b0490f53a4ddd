/** Tries what a cluster run needs, for `doctor`. It submits nothing. */
import { located, messageOf } from '../../errors.js';
import type { Site } from '../../read/site.js';
import { counted } from '../../words.js';
import { callSlurm, queryQueue } from './commands.js';
import { clustersOf, requestFor } from './request.js';

export async function checkSlurm(site: Site): Promise<string> {
  const version = await callSlurm('sbatch', ['--version']);
  await callSlurm('scancel', ['--version']);
  const cluster = clustersOf(requestFor(site, { resources: {} }));
  await queryQueue([{ user: process.getuid?.() ?? 0, cluster }]);
  const trials = [undefined, ...site.slurm.stages];
  for (const trial of trials) {
    const resources = { gpus: trial?.options.gpuType ? 1 : 0 };
    const request = requestFor(site, { resources }, trial ? [trial.options] : []);
    await callSlurm('sbatch', [...request.arguments, '--test-only'], { input: '#!/bin/sh\n' }).catch((error) => {
      throw new Error(located(trial?.pattern.place, messageOf(error)));
    });
  }
  return `${version}; the queue answers, and would accept ${counted(trials.length, 'kind')} of job from the site file`;
}
