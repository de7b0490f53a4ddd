/** Reads one YAML file. */
import { readFileSync, statSync } from 'node:fs';
import { codeOf, located, messageOf, type Place, shownPath, UsageError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { formatSize } from '../units.js';
import { ParseCache } from './parse-cache.js';
import type { Node } from './tree.js';

function readText(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > LIMITS.fileBytes) throw new Error(`it is past the limit of ${formatSize(LIMITS.fileBytes)}`);
  return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text; save it as UTF-8',
};

export async function readDocument(file: string, cache = new ParseCache(), namedAt?: Place): Promise<Node> {
  let text: string;
  try {
    text = readText(file);
  } catch (error) {
    const cause = CAUSES[codeOf(error)] ?? messageOf(error);
    throw new UsageError(located(namedAt, `cannot read ${shownPath(file)}: ${cause}`));
  }
  // YAML reads each of these as one line break, so a command saved on Windows is the same command.
  return cache.parse(text.replace(/\r\n?/g, '\n'), file);
}
