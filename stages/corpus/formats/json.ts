/** Reads JSON Lines, or one JSON array of the same records. A nested field is named by its path: `translation.de`. */
import { InputError } from '../../../runner/stage.js';
import { isBlank, lineBatches, type ReadOptions, readLines } from '../../io/lines.js';
import { headOf } from './detect.js';
import type { NamedRecord } from './records.js';

export async function* jsonRecords(path: string, options: ReadOptions): AsyncGenerator<NamedRecord[]> {
  if (/^\s*\[\s*[[{]/.test((await headOf(path, options)).join('\n'))) {
    const items = parseJson((await readLines(path, options)).join('\n'), path, 1) as unknown[];
    // An array has no line for each record, so messages give the record's number in its place.
    yield items.map((item, index) => toRecord(item, path, index + 1));
    return;
  }
  let before = 0;
  for await (const lines of lineBatches(path, options)) {
    yield lines.flatMap((text, index) => {
      const line = before + index + 1;
      return isBlank(text) ? [] : [toRecord(parseJson(text, path, line), path, line)];
    });
    before += lines.length;
  }
}

function parseJson(text: string, path: string, line: number): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = (error as Error).message;
    throw new InputError(`${path}:${line}: this is not valid JSON (${cause}). JSON Lines has one record on each line.`);
  }
}

function toRecord(value: unknown, path: string, line: number): NamedRecord {
  if (typeof value !== 'object' || value === null) {
    throw new InputError(
      `${path}:${line}: a record must be an object or an array, but this is ${JSON.stringify(value)}.`,
    );
  }
  const fields = new Map<string, string>();
  addFields(fields, '', value);
  return { fields, line };
}

/** An array's items are numbered from 1, like columns. */
function addFields(fields: Map<string, string>, prefix: string, parent: object): void {
  for (const [key, value] of Object.entries(parent)) {
    const name = prefix + (Array.isArray(parent) ? Number(key) + 1 : key);
    if (typeof value === 'object' && value !== null) addFields(fields, `${name}.`, value);
    else fields.set(name, String(value ?? ''));
  }
}
