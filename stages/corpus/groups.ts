/** Draws random parts of a corpus in which the rows of a group, such as a document, stay together. */
import { InputError } from '../../runner/stage.js';
import type { Random } from '../random.js';
import { sentenceKey, TextIndex } from './digests.js';
import { folderColumns } from './folder.js';
import { type CorpusJob, inputBatches } from './rows.js';

export type Grouping = 'rows' | 'sources' | 'documents';

export interface Groups {
  /** The group of each row. */
  readonly ofRow: readonly number[];
  /** The number of rows in each group. */
  readonly sizes: readonly number[];
}

export async function findGroups(job: CorpusJob, grouping: Grouping): Promise<Groups> {
  if (grouping === 'documents' && !folderColumns(job.inputs.corpus).includes('documents')) {
    throw new InputError(`${job.inputs.corpus} has no documents, so \`by: documents\` cannot be used.`);
  }
  const index = new TextIndex();
  const ofRow: number[] = [];
  const sizes: number[] = [];
  for await (const { source, documents = [] } of inputBatches(job)) {
    for (const [row, sentence] of source.entries()) {
      const group =
        grouping === 'rows' ? ofRow.length : index.add(grouping === 'sources' ? sentenceKey(sentence) : documents[row]);
      ofRow.push(group);
      sizes[group] = (sizes[group] ?? 0) + 1;
    }
  }
  return { ofRow, sizes };
}

/**
 * Deals the groups, in a random order, to parts of the given numbers of rows, and returns the part of each; what is
 * left over has the number after the last part. With `exact`, a group that would overfill a part is passed over.
 */
export function dealGroups(
  { sizes }: Groups,
  rowCounts: readonly number[],
  exact: boolean,
  random: Random,
): Uint8Array {
  const rest = rowCounts.length;
  const parts = new Uint8Array(sizes.length).fill(rest);
  const order = random.shuffle(Int32Array.from(sizes.keys()));
  for (const [part, count] of rowCounts.entries()) {
    let room = count;
    for (let at = 0; at < order.length && room > 0; at++) {
      const group = order[at];
      if (parts[group] !== rest || (exact && sizes[group] > room)) continue;
      parts[group] = part;
      room -= sizes[group];
    }
  }
  return parts;
}
