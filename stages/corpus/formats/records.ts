/** Makes a corpus from records whose fields have names, as in JSON Lines, TMX and WMT's XML. */
import { InputError } from '../../../runner/stage.js';
import { append } from '../../io/lines.js';
import { columnsOf, corpusFrom } from '../folder.js';
import { nameKey } from './column-names.js';
import { chooseColumns, type TableBatch, type TableOptions } from './columns.js';

export interface NamedRecord {
  readonly fields: ReadonlyMap<string, string>;
  readonly line: number;
}

/** The columns are chosen among the fields of at least this many records. */
const SAMPLE_RECORDS = 5000;

/** `incomplete` says what to do with a record that lacks its source or target. */
export async function* readRecords(
  batches: AsyncIterable<NamedRecord[]>,
  incomplete: 'skip' | 'refuse',
  path: string,
  { wanted }: TableOptions,
): AsyncGenerator<TableBatch> {
  let take: ((records: readonly NamedRecord[]) => TableBatch) | undefined;
  for await (const records of withLargeFirst(batches)) {
    take ??= taker(records);
    yield take(records);
  }

  function taker(sample: readonly NamedRecord[]): (records: readonly NamedRecord[]) => TableBatch {
    const spellings = new Set(sample.flatMap(({ fields }) => [...fields.keys()]));
    const names = [...new Map([...spellings].map((name) => [nameKey(name), name])).values()];
    const positions = chooseColumns(names, true, wanted, `${path}:${sample[0].line}`);
    const sides = [positions.source, positions.target].map((position) => names[position ?? 0]);
    const isComplete = (record: NamedRecord): boolean => {
      const missing = sides.find((name) => fieldOf(record, name) === undefined);
      if (missing === undefined || incomplete === 'skip') return missing === undefined;
      throw new InputError(`${path}:${record.line}: this record has no field "${missing}".`);
    };
    return (records) => {
      const kept = records.filter(isComplete);
      const rows = corpusFrom(columnsOf(positions), (column) =>
        kept.map((record) => fieldOf(record, names[positions[column] ?? 0]) ?? ''),
      );
      return { rows, lines: kept.map(({ line }) => line), skipped: records.length - kept.length };
    };
  }
}

function fieldOf({ fields }: NamedRecord, name: string): string | undefined {
  return fields.get(name) ?? [...fields].find(([other]) => nameKey(other) === nameKey(name))?.[1];
}

async function* withLargeFirst(batches: AsyncIterable<NamedRecord[]>): AsyncGenerator<NamedRecord[]> {
  let first: NamedRecord[] | undefined = [];
  for await (const records of batches) {
    if (first) append(first, records);
    if (first && first.length < SAMPLE_RECORDS) continue;
    yield first ?? records;
    first = undefined;
  }
  if (first?.length) yield first;
}
