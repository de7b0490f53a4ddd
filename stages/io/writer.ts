import { type FileHandle, open } from 'node:fs/promises';

/** Joins lines into a file's text. A break inside a line becomes a space, so that the count of lines holds. */
export function joinLines(lines: readonly string[]): string {
  let text = '';
  for (const line of lines) {
    text += `${line.includes('\n') || line.includes('\r') ? line.replace(/[\r\n]+/g, ' ') : line}\n`;
  }
  return text;
}

/** Writes a UTF-8 file batch by batch, with LF after every line. Await each call. */
export class LineWriter {
  readonly #file: FileHandle;

  private constructor(file: FileHandle) {
    this.#file = file;
  }

  static async open(path: string): Promise<LineWriter> {
    return new LineWriter(await open(path, 'w'));
  }

  write(lines: readonly string[]): Promise<void> {
    return this.#file.writeFile(joinLines(lines));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#file.close();
  }
}

const BATCH_LINES = 4096;

export async function writeLines(path: string, lines: Iterable<string>): Promise<void> {
  await using writer = await LineWriter.open(path);
  const batch: string[] = [];
  for (const line of lines) {
    if (batch.push(line) === BATCH_LINES) await writer.write(batch.splice(0));
  }
  await writer.write(batch);
}
