import type { Job } from '../../runner/stage.js';
import type { Sentences } from '../model/sentences.js';
import type { Classifier } from './folder.js';
import { PieceSubset } from './subset.js';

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
