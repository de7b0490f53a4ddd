/** Reads the text that a classifier learns from, without the sentences of the test sets. */
import { InputError, type Job } from '../../runner/stage.js';
import { indexSentences } from '../corpus/clean.js';
import { sentenceKey, type TextIndex } from '../corpus/digests.js';
import { lineBatches, type ReadOptions } from '../io/lines.js';
import type { Sentences } from '../model/sentences.js';
import type { Classifier } from './folder.js';
import { PieceSubset } from './subset.js';

export class Exclusion {
  /** How often `covers` has said yes. */
  count = 0;

  private constructor(private readonly index: TextIndex) {}

  static async of(paths: readonly string[] = []): Promise<Exclusion> {
    return new Exclusion(await indexSentences(paths));
  }

  /** Whether any side of a pair is a test sentence, whatever its case or spacing. */
  covers(...sides: string[]): boolean {
    const found = this.index.size > 0 && sides.some((side) => this.index.has(sentenceKey(side)));
    if (found) this.count++;
    return found;
  }

  /** The other lines of the files. */
  async *linesOf(paths: readonly string[], options: ReadOptions): AsyncGenerator<string[]> {
    for (const path of paths) {
      for await (const lines of lineBatches(path, options)) yield lines.filter((line) => !this.covers(line));
    }
  }

  nothingLeftIn(paths: readonly string[]): InputError {
    return new InputError(
      `${paths.join(', ')} has no text to use${this.count > 0 ? ' that is not in `exclude`' : ''}.`,
    );
  }
}

/** Turns the sentences of one training into ids of its own subset of the vocabulary. */
export class Encoder {
  readonly subset = new PieceSubset();
  #cut = 0;

  constructor(private readonly classifier: Classifier) {}

  /** Says whether the sentence had any piece, and so was added. */
  add(sentence: string, to: Sentences): boolean {
    const { ids, isCut } = this.classifier.text.encode(sentence, this.classifier.shape.positions);
    if (isCut) this.#cut++;
    if (ids.length > 2) to.add(ids.map((id) => this.subset.add(id)));
    return ids.length > 2;
  }

  warnOfCuts(job: Pick<Job, 'warn'>): void {
    const { positions } = this.classifier.shape;
    if (this.#cut > 0) job.warn(`Only the first ${positions} pieces of a sentence are read, which cuts ${this.#cut}.`);
  }
}
