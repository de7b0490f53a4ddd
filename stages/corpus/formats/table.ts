/** Reads a file that holds both sides of a corpus, in any of the formats. Each parser loads only when needed. */
import { InputError } from '../../../runner/stage.js';
import type { TableBatch } from './columns.js';
import type { DelimitedOptions } from './delimited.js';
import { type Format, markedFormat } from './detect.js';
import { readRecords } from './records.js';

export async function* readTable(
  path: string,
  given: Format | undefined,
  options: DelimitedOptions,
): AsyncGenerator<TableBatch> {
  const format = given ?? (await markedFormat(path, options));
  if (format === 'lines' || format === 'wmt-sgml') {
    throw new InputError(`${path}: a file of this format holds one side. Give two, as \`source\` and \`target\`.`);
  }
  if (format === 'jsonl') {
    const { jsonRecords } = await import('./json.js');
    yield* readRecords(jsonRecords(path, options), 'refuse', path, options);
  } else if (format === 'tmx' || format === 'wmt-xml') {
    const { xmlRecords } = await import('./xml.js');
    const handlers =
      format === 'tmx'
        ? new (await import('./tmx.js')).TmxHandlers(options.wanted)
        : new (await import('./wmt-xml.js')).WmtXmlHandlers();
    yield* readRecords(xmlRecords(path, handlers, options), 'skip', path, options);
  } else {
    const { readDelimited } = await import('./delimited.js');
    const delimiter = options.delimiter ?? (format && { tsv: '\t', csv: undefined }[format]);
    yield* readDelimited(path, { ...options, delimiter });
  }
}
