/** Puts back the inputs that an archive left out, from copies that its reader has. They are known by their digests. */
import { chmodSync, constants, copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../errors.js';
import { faultInSource } from '../expand/sources.js';
import { statOf } from '../files.js';
import { type Content, isFolder, pathIn, sizeOf } from '../store/content.js';
import { hashFile } from '../store/hasher.js';
import { formatSize } from '../units.js';
import { counted } from '../words.js';
import type { LeftOutInput } from './format.js';

/** The offer itself, and within it each ending of the input's path: `data/de/train`, `de/train`, `train`. */
function candidates(offer: string, path: string): string[] {
  const parts = path.split('/');
  return [offer, ...parts.map((_, at) => join(offer, ...parts.slice(at)))];
}

async function holds(root: string, content: Content): Promise<boolean> {
  for (const entry of content.filter(({ type }) => type !== 'folder')) {
    const stats = statOf(pathIn(root, entry));
    if (!stats?.isFile() || stats.size !== entry.size) return false;
    if ((await hashFile(pathIn(root, entry), entry.size)) !== entry.digest) return false;
  }
  return true;
}

function copy(from: string, to: string, content: Content): void {
  mkdirSync(dirname(to), { recursive: true });
  for (const entry of content) {
    if (entry.type === 'folder') mkdirSync(pathIn(to, entry), { recursive: true });
    else {
      copyFileSync(pathIn(from, entry), pathIn(to, entry), constants.COPYFILE_FICLONE);
      chmodSync(pathIn(to, entry), entry.type === 'executable' ? 0o755 : 0o644);
    }
  }
}

export function describeInput({ path, content }: LeftOutInput): string {
  const files = content.filter(({ type }) => type !== 'folder');
  const mark = isFolder(content) ? counted(files.length, 'file') : `SHA-256 ${content[0].digest}`;
  return `${path} (${formatSize(sizeOf(content))}, ${mark})`;
}

/** Gives the inputs that are still lacking. An offer that holds none of them is a mistake. */
export async function supplyInputs(
  inputs: readonly LeftOutInput[],
  offers: readonly string[],
  project: string,
): Promise<LeftOutInput[]> {
  const lacking = new Set(inputs);
  for (const offer of offers) {
    const before = lacking.size;
    for (const input of lacking) {
      for (const candidate of candidates(offer, input.path)) {
        if (!(await holds(candidate, input.content))) continue;
        copy(candidate, join(project, input.path), input.content);
        lacking.delete(input);
        break;
      }
    }
    if (lacking.size < before) continue;
    const wanted = [...lacking].map((input) => `\n  ${describeInput(input)}`).join('');
    const fault =
      before === 0 ? 'no input is lacking' : `it does not have the bytes of an input that is lacking:${wanted}`;
    throw new UsageError(`--supply ${offer}: ${faultInSource(offer, statOf(offer), 'any') ?? fault}`);
  }
  return [...lacking];
}
