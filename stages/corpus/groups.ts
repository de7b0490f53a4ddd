/** Draws random parts of a corpus in which the rows of a group, such as a document, stay together. */
import { InputError } from '../../runner/stage.js';
import { isBlank } from '../io/words.js';
import { Random } from '../random.js';
import { digestOf, sentenceKey, TextIndex } from './digests.js';
import { folderColumns } from './folder.js';
import { type CorpusJob, inputBatches } from './rows.js';

export type Grouping = 'rows' | 'sources' | 'documents';

export interface Groups {
  /** The group of each row. */
  readonly ofRow: readonly number[];
  /** The number of rows in each group. */
  readonly sizes: readonly number[];
  /** The groups in a random order. */
  readonly order: Int32Array;
}

/** A sentence's or document's place in the order follows from its text, so other rows hardly change what is drawn. */
export async function findGroups(job: CorpusJob, grouping: Grouping, seed: string): Promise<Groups> {
  if (grouping === 'documents' && !folderColumns(job.inputs.corpus).includes('documents')) {
    throw new InputError(`${job.inputs.corpus} has no documents, so \`by: documents\` cannot be used.`);
  }
  const index = new TextIndex();
  const ofRow: number[] = [];
  const sizes: number[] = [];
  const ranks: number[] = [];
  for await (const { source, documents = [] } of inputBatches(job)) {
    for (const [row, sentence] of source.entries()) {
      let group = ofRow.length;
      if (grouping !== 'rows') {
        // A pair with no document's name stands alone, and goes by its source as it would in a corpus with none.
        const isAlone = grouping === 'sources' || isBlank(documents[row]);
        const digest = digestOf(`${seed} ${isAlone ? sentenceKey(sentence) : documents[row]}`);
        group = index.addDigest(digest);
        ranks[group] = digest[0];
      }
      ofRow.push(group);
      sizes[group] = (sizes[group] ?? 0) + 1;
    }
  }
  const order = Int32Array.from(sizes.keys());
  if (grouping === 'rows') new Random(seed).shuffle(order);
  else order.sort((a, b) => ranks[a] - ranks[b]);
  return { ofRow, sizes, order };
}

/**
 * Deals the groups, in their order, to parts of the given numbers of rows, and returns the part of each; what is
 * left over has the number after the last part. With `exact`, a group that would overfill a part is passed over.
 */
export function dealGroups({ sizes, order }: Groups, rowCounts: readonly number[], exact: boolean): Uint8Array {
  const rest = rowCounts.length;
  const parts = new Uint8Array(sizes.length).fill(rest);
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
