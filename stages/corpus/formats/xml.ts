/** Streams well-formed XML through a format's handlers. */
import { SaxesParser } from 'saxes';
import { InputError } from '../../../runner/stage.js';
import { blocks, blockText } from '../../io/blocks.js';
import type { ReadOptions } from '../../io/lines.js';
import type { NamedRecord } from './records.js';

/** Names of elements are in lower case. */
export interface XmlHandlers {
  open(name: string, attributes: Readonly<Record<string, string | undefined>>, line: number): void;
  text(text: string): void;
  /** Returns the records that end with this element. */
  close(name: string): readonly NamedRecord[];
}

export async function* xmlRecords(
  path: string,
  handlers: XmlHandlers,
  options: ReadOptions,
): AsyncGenerator<NamedRecord[]> {
  const records: NamedRecord[] = [];
  const parser = new SaxesParser({ position: false, xmlns: false });
  let skippedLines = 0;
  parser.on('opentag', ({ name, attributes }) =>
    handlers.open(name.toLowerCase(), attributes, parser.line + skippedLines),
  );
  parser.on('text', (text) => handlers.text(text));
  parser.on('cdata', (text) => handlers.text(text));
  parser.on('closetag', ({ name }) => {
    for (const record of handlers.close(name.toLowerCase())) records.push(record);
  });
  parser.on('error', ({ message }) => {
    const advice = 'In text, & must be written &amp; and < must be written &lt;.';
    throw new InputError(`${path}:${parser.line + skippedLines}: this is not well-formed XML: ${message} ${advice}`);
  });
  for await (const block of blocks(path, options)) {
    const text = blockText(block);
    // XML allows nothing before its declaration, but editors leave blank lines there.
    const start = block.line === 1 ? text.length - text.trimStart().length : 0;
    skippedLines += text.slice(0, start).split('\n').length - 1;
    parser.write(text.slice(start));
    yield records.splice(0);
  }
  parser.close();
}

/** Text that an editor wrapped and indented is one line. */
export function unwrap(text: string): string {
  return text.includes('\n')
    ? text
        .split('\n')
        .map((part) => part.trim())
        .filter(Boolean)
        .join(' ')
    : text;
}
