/** `graftline diff` */

import type { ProjectOptions } from '../api/open.js';
import { withStudy } from '../api/study.js';
import { type Diff, type DiffOptions, diffVariants } from '../diff/compare.js';
import { diffLines } from '../diff/text.js';
import { printJson } from '../report/text.js';
import { recordOf, TABLE_FORMAT } from '../table/formats/json.js';
import { columnName } from '../table/model.js';

interface Options extends ProjectOptions, DiffOptions {
  readonly digits?: number;
}

function jsonOf({ a, b, settings, scores, sentences }: Diff): object {
  return {
    format: TABLE_FORMAT,
    a,
    b,
    settings,
    scores: scores.map(({ column, a, b }) => ({
      metric: columnName(column),
      a: a && recordOf(a),
      b: b && recordOf(b),
    })),
    sentences: sentences.map(({ column, ...rest }) => ({ metric: columnName(column), ...rest })),
  };
}

export async function diff(
  file: string,
  variant: string,
  other: string | undefined,
  options: Options,
): Promise<number> {
  const [first, second] = other === undefined ? [undefined, variant] : [variant, other];
  const found = await withStudy(file, [], options, (study) => diffVariants(study, first, second, options));
  const hasColours = Boolean(process.stdout.isTTY) && process.stdout.hasColors();
  if (options.json) printJson(jsonOf(found));
  else process.stdout.write(`${diffLines(found, { digits: options.digits, hasColours }).join('\n')}\n`);
  return 0;
}
