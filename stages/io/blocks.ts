/** Cuts a file into blocks of whole lines of valid UTF-8: the unit that is decoded, or sent to a worker thread. */
import { isUtf8 } from 'node:buffer';
import { InputError } from '../../runner/stage.js';
import { type ReadOptions, utf8Bytes } from './bytes.js';

export interface Block {
  /** Ends with LF, which is added where the file's last line has none, and holds no CR. */
  readonly bytes: Uint8Array;
  /** The number of its first line in the file, from 1. */
  readonly line: number;
  readonly lineCount: number;
}

const LF = 0x0a;
const BOM = Buffer.from('\ufeff');
/** A small file is one block, so that readers which judge a file by its first block see all of it. */
const MIN_BLOCK_BYTES = 1 << 17;
const MAX_LINE_MEGABYTES = 64;

export async function* blocks(path: string, options: ReadOptions = {}): AsyncGenerator<Block> {
  let line = 1;
  const block = (parts: Buffer[]): Block => {
    let bytes = Buffer.concat(parts);
    if (line === 1 && bytes.subarray(0, BOM.length).equals(BOM)) bytes = bytes.subarray(BOM.length);
    refuseUnlessUtf8(bytes, line, path, options);
    const made = { bytes: withoutCr(bytes), line, lineCount: countLines(bytes) };
    line += made.lineCount;
    return made;
  };

  let open: Buffer[] = [];
  let openBytes = 0;
  for await (const chunk of utf8Bytes(path, options)) {
    const end = openBytes + chunk.length < MIN_BLOCK_BYTES ? 0 : chunk.lastIndexOf(LF) + 1;
    if (end > 0) {
      yield block([...open, chunk.subarray(0, end)]);
      open = [];
      openBytes = 0;
    }
    open.push(chunk.subarray(end));
    openBytes += chunk.length - end;
    if (openBytes > MAX_LINE_MEGABYTES * 2 ** 20) {
      throw new InputError(`${path}:${line}: the line is longer than the limit of ${MAX_LINE_MEGABYTES} MB.`);
    }
  }

  const rest = Buffer.concat(open);
  if (rest.length === 0 || (line === 1 && rest.equals(BOM))) return;
  const last = block(rest.at(-1) === LF ? [rest] : [rest, Buffer.from([LF])]);
  if (last.line === 1 && !rest.includes(LF) && /\r[^\r]/.test(rest.toString())) {
    throw new InputError(`${path}:1: its lines end with CR alone. Save it with LF or CRLF line endings.`);
  }
  yield last;
}

export function blockText({ bytes }: Block): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

export function blockLines(block: Block): string[] {
  const lines = blockText(block).split('\n');
  lines.pop();
  return lines;
}

/** A CR at the end of a line is dropped. Any other becomes a space, so that no later tool can end a line at it. */
function withoutCr(bytes: Buffer): Buffer {
  if (!bytes.includes('\r')) return bytes;
  const text = bytes.toString('latin1').replace(/\r+\n?/g, (run) => (run.endsWith('\n') ? '\n' : ' '));
  return Buffer.from(text, 'latin1');
}

function countLines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(LF); at >= 0; at = bytes.indexOf(LF, at + 1)) count++;
  return count;
}

function refuseUnlessUtf8(bytes: Buffer, firstLine: number, path: string, { encoding }: ReadOptions): void {
  // UTF-16 with no BOM can be valid UTF-8, but has a zero byte beside each Latin letter and each line's end.
  const end = bytes.indexOf(LF);
  const zeros = firstLine === 1 && [0, 1, 3, end - 1, end + 1].filter((at) => bytes[at] === 0).length > 1;
  if (!zeros && isUtf8(bytes)) return;
  const lines = bytes.toString('latin1').split('\n');
  const offset = zeros ? 0 : lines.findIndex((line) => !isUtf8(Buffer.from(line, 'latin1')));
  const setting = `\`encoding: ${zeros ? 'utf-16le' : 'windows-1252'}\``;
  const advice = encoding
    ? `Save it as UTF-8, or name its encoding in the stage's settings, such as ${setting}.`
    : `Save it as UTF-8, or pass it through text/normalize with its encoding named, such as ${setting}.`;
  throw new InputError(`${path}:${firstLine + offset}: this is not UTF-8 text. ${advice}`);
}
