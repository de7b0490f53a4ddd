/** subword-nmt's codes file: a version line, then one merge a line, in the order in which they were learnt. */
import { InputError } from '../../runner/stage.js';
import { readLines, writeLines } from '../io/lines.js';

export type Merge = readonly [left: string, right: string];

export interface Codes {
  /** In 0.2 the end-of-word mark is joined to a word's last character; in 0.1 it is a symbol of its own. */
  readonly version: '0.1' | '0.2';
  readonly merges: readonly Merge[];
}

export const END_OF_WORD = '</w>';

/** BPE splits at U+0020 alone, as subword-nmt does, so a tab or a no-break space can be part of a symbol. */
export function splitAtSpaces(line: string): string[] {
  return line.split(' ').filter((word) => word !== '');
}

export async function readCodes(path: string): Promise<Codes> {
  const rows = (await readLines(path))
    .map((line, index) => ({ fields: splitAtSpaces(line), line: index + 1 }))
    .filter(({ fields }) => fields.length > 0);
  if (rows.length === 0) throw new InputError(`${path} is empty, so it holds no BPE codes.`);
  const header = rows[0].fields[0].startsWith('#version:') ? rows.splice(0, 1)[0] : undefined;
  const version = header?.fields.join(' ').slice('#version:'.length).trim() ?? '0.1';
  if (version !== '0.1' && version !== '0.2') {
    throw new InputError(`${path}:${header?.line}: these codes are of version "${version}"; 0.1 and 0.2 can be read.`);
  }
  const merges = rows.map(({ fields, line }): Merge => {
    if (fields.length === 2) return [fields[0], fields[1]];
    throw new InputError(
      `${path}:${line}: a merge is two symbols with a space between, but this has ${fields.length}.`,
    );
  });
  return { version, merges };
}

export function writeCodes(path: string, { version, merges }: Codes): Promise<void> {
  return writeLines(path, [`#version: ${version}`, ...merges.map((merge) => merge.join(' '))]);
}
