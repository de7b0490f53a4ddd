/** Reads text to score, and warns if the way it was saved will skew that. To equal sacreBLEU we change nothing. */
import { InputError } from '../../runner/stage.js';
import { alignedBatches } from '../io/lines.js';
import { countDecomposed, warnOfMixedForms } from './unicode-forms.js';

/** As many as sacreBLEU allows before it warns. */
const MAX_TOKENIZED_LINES = 100;
/** Room for a whole document on one line. */
const MAX_CHARACTERS = 200_000;

interface ScoringJob {
  readonly settings: { readonly encoding: string; readonly tokenizer: string };
  warn(message: string): void;
}

/** Each batch has the same lines of every file. The warnings come after the last. */
export async function* batchesToScore(paths: readonly string[], job: ScoringJob): AsyncGenerator<string[][]> {
  const files = paths.map((path) => ({ path, tokenized: 0, decomposed: 0 }));
  let lines = 0;
  for await (const batch of alignedBatches(paths, job.settings)) {
    for (const [index, file] of files.entries()) {
      const long = batch[index].findIndex((line) => line.length > MAX_CHARACTERS);
      if (long >= 0) {
        const limit = MAX_CHARACTERS.toLocaleString('en');
        throw new InputError(
          `${file.path}:${lines + long + 1}: a line of more than ${limit} characters cannot be scored.`,
        );
      }
      file.tokenized += batch[index].filter((line) => line.endsWith(' .')).length;
      file.decomposed += countDecomposed(batch[index]);
    }
    lines += batch[0].length;
    yield batch;
  }
  for (const { path, tokenized } of files) {
    if (tokenized >= MAX_TOKENIZED_LINES && job.settings.tokenizer !== 'none') {
      job.warn(`${path}: ${tokenized} lines end in " .". Scores are comparable only if the text is detokenized.`);
    }
  }
  warnOfMixedForms(files, job);
}
