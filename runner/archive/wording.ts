/** What the commands say about an archive. */
import { shownPath, UsageError } from '../errors.js';
import { groupBy } from '../groups.js';
import { indented } from '../report/text.js';
import { counted, listed } from '../words.js';
import { BadArchive, type Index, type LeftOutInput, type Needs } from './format.js';
import { describeInput } from './supply.js';

/** For the commands that go no further with a bad archive. */
export async function unlessBad<T>(file: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof BadArchive) throw new UsageError(`${shownPath(file)} is refused: ${error.message}`);
    throw error;
  }
}

export function leftOutLines({ jobs }: Index, inputs: readonly LeftOutInput[]): string[] {
  const groups = groupBy(
    jobs.filter(({ leftOut }) => leftOut !== undefined),
    ({ stage, leftOut }) => `${stage} ${leftOut}`,
  );
  const lines = [
    ...inputs.map((input) => `the input ${describeInput(input)}`),
    ...[...groups.values()].map(
      (group) => `the outputs of ${group[0].stage} (${counted(group.length, 'job')}): ${group[0].leftOut}`,
    ),
  ];
  return lines.length === 0 ? [] : ['Left out, with their digests kept:', ...indented(lines)];
}

export function needLines({ programs, probes, packages, secrets }: Needs): string[] {
  const all = Number.POSITIVE_INFINITY;
  const lines = [
    packages.length > 0 && `npm packages, without which the pipeline does not load: ${listed(packages, all)}`,
    programs.length > 0 && `programs, the same byte for byte, or their jobs run again: ${listed(programs, all)}`,
    ...probes.map(({ command }) => `the same output of "${command}", or its jobs run again`),
    secrets.length > 0 && `secrets, for a job that has to run: ${listed(secrets, all)}`,
  ].filter((line) => line !== false);
  return lines.length === 0 ? [] : ['Needed, and in no archive:', ...indented(lines)];
}
