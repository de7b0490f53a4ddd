/** A file's content as UTF-8 bytes, whether it is plain or gzipped and whatever encoding the user says it has. */
import { isAscii, isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { TextDecoder } from 'node:util';
import { createGunzip } from 'node:zlib';
import { InputError } from '../../runner/stage.js';

export interface ReadOptions {
  /** The stage's `encoding` setting. Left out, the file must be UTF-8, and errors suggest no such setting. */
  readonly encoding?: string;
}

const CHUNK_BYTES = 1 << 18;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
/** The first bytes, in hexadecimal, of packed formats that are not read. */
const PACKED = {
  'a zip archive or a spreadsheet': /^504b0304/,
  xz: /^fd377a585a/,
  zstd: /^28b52ffd/,
  bzip2: /^425a683.314159/,
};

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file',
  EISDIR: 'this is a folder, but a file is needed',
  EACCES: 'permission to read it is denied',
  Z_BUF_ERROR: 'the gzip data ends too early; the file was probably cut short',
  Z_DATA_ERROR: 'the gzip data is damaged',
};

/** Chunks end anywhere, and those of a file said to be UTF-8 are passed on unchecked. */
export async function* utf8Bytes(path: string, { encoding = 'utf-8' }: ReadOptions = {}): AsyncGenerator<Buffer> {
  const decoder = decoderFor(encoding);
  try {
    const bytes = unzipped(path);
    yield* decoder.encoding === 'utf-8' ? bytes : transcoded(bytes, decoder, path);
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''];
    throw cause ? new InputError(`${path}: ${cause}.`) : error;
  }
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { ignoreBOM: true });
  } catch {
    throw new InputError(`\`encoding\` is "${encoding}", which is not a name such as utf-8, windows-1252 or utf-16le.`);
  }
}

/** Gzip is known by its first bytes, since a stage's output or a pipe has no telling name. */
async function* unzipped(path: string): AsyncGenerator<Buffer> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const chunks: AsyncIterableIterator<Buffer> = file[Symbol.asyncIterator]();
  async function* whole(head: Buffer): AsyncGenerator<Buffer> {
    yield head;
    yield* chunks;
  }
  try {
    const first = await chunks.next();
    if (first.done) return;
    const packed = Object.entries(PACKED).find(([, magic]) => magic.test(first.value.toString('hex', 0, 8)));
    if (packed) throw new InputError(`${path}: this is ${packed[0]}. Unpack it or save it as text, plain or gzipped.`);
    const bytes = whole(first.value);
    const gzipped = first.value.subarray(0, 2).equals(GZIP_MAGIC);
    // A failure anywhere in the pipeline reaches us through its last stream.
    yield* gzipped ? pipeline(bytes, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : bytes;
  } finally {
    file.destroy();
  }
}

async function* transcoded(chunks: AsyncIterable<Buffer>, decoder: TextDecoder, path: string): AsyncGenerator<Buffer> {
  let line = 1;
  const checked = (text: string): Buffer => {
    const fault = text.indexOf('\ufffd');
    line += (fault < 0 ? text : text.slice(0, fault)).split('\n').length - 1;
    if (fault >= 0) throw new InputError(`${path}:${line}: this is not ${decoder.encoding} text. Check \`encoding\`.`);
    return Buffer.from(text);
  };
  // One setting covers all of a stage's files, and an 8-bit encoding would garble a UTF-8 file among them unnoticed.
  let mayBeUtf8 = !decoder.encoding.startsWith('utf-16');
  for await (const chunk of chunks) {
    if (mayBeUtf8 && !isAscii(chunk)) {
      const lines = chunk.subarray(0, chunk.lastIndexOf('\n') + 1);
      if (isUtf8(isAscii(lines) ? chunk : lines)) throw alreadyUtf8(path, decoder);
      mayBeUtf8 = false;
    }
    yield checked(decoder.decode(chunk, { stream: true }));
  }
  yield checked(decoder.decode());
}

function alreadyUtf8(path: string, { encoding }: TextDecoder): InputError {
  return new InputError(
    `${path}: this is UTF-8, but \`encoding\` says ${encoding}. Remove the setting. If another of the stage's files ` +
      'needs it, convert that file first with text/normalize.',
  );
}
