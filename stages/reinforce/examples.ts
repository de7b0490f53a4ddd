/** A corpus as the model reads it, and the way back from its pairs to their text. */
import type { Job } from '../../runner/stage.js';
import { type Corpus, readCorpus, selectRows } from '../corpus/folder.js';
import type { Model } from '../model/folder.js';
import { type ReadPairs, readPairs, warnOfSkipped } from '../model/pairs.js';
import { END } from '../model/vocabulary.js';

export class Examples {
  #text?: Promise<Corpus>;

  private constructor(
    readonly folder: string,
    readonly pairs: ReadPairs,
    private readonly model: Model,
  ) {}

  static async read(folder: string, model: Model, job: Pick<Job, 'warn' | 'cpus'>): Promise<Examples> {
    const pairs = await readPairs(folder, model.text, (piece) => model.vocabulary.idOf(piece), job.cpus);
    warnOfSkipped(pairs, folder, model.text, job);
    return new Examples(folder, pairs, model);
  }

  /** The line of the corpus, from 1, that each pair stands on. */
  lines(): number[] {
    const skipped = new Set(this.pairs.skippedRows);
    const all = Array.from({ length: this.pairs.source.count + skipped.size }, (_, row) => row + 1);
    return all.filter((line) => !skipped.has(line - 1));
  }

  /** All columns of the pairs. It is read on first need, as BLEU alone has none. */
  text(): Promise<Corpus> {
    this.#text ??= readCorpus(this.folder).then((corpus) =>
      selectRows(
        corpus,
        this.lines().map((line) => line - 1),
      ),
    );
    return this.#text;
  }

  translationOf(sample: readonly number[]): string {
    const { pieces } = this.model.vocabulary;
    return this.model.text.toText(sample.filter((id) => id !== END).map((id) => pieces[id]));
  }
}
