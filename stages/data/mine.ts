import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { type Link, parseLinks } from '../align/links.js';
import { csvHeader, csvLine } from '../eval/csv.js';
import { foldWord, loadWordList, type WordList } from '../eval/word-list.js';
import { alignedBatches, LineWriter, splitWords, writeLines } from '../io/lines.js';
import { ConfusionMatrix, NONE, OTHER } from './confusion.js';
import type { mineStage } from './definitions.js';
import { type Grouped, groupPhrases } from './phrases.js';
import { type Outcome, type OutcomeKind, wordOutcomes } from './word-outcomes.js';

interface Sentence {
  readonly line: number;
  readonly source: string;
  readonly reference: string;
  readonly hypothesis: string;
  readonly links: string;
}

const ERROR_COLUMNS = ['line', 'kind', 'reference_word', 'hypothesis_word', 'source', 'reference', 'hypothesis'];

export async function mine(job: JobOf<typeof mineStage>): Promise<Metrics> {
  const { inputs, settings, outputs } = job;
  const list = await loadWordList(inputs.word_list, settings.words, settings);
  const miner = new Miner(list, settings.kinds, inputs.links);
  const metrics = { sentences: 0, mined: 0, errors: 0 };

  const paths = [inputs.hypothesis, inputs.reference, inputs.links, ...(inputs.source ? [inputs.source] : [])];
  await using lines = await LineWriter.open(outputs.lines);
  await using table = await LineWriter.open(outputs.errors);
  await table.write([csvHeader(ERROR_COLUMNS)]);
  for await (const [hypotheses, references, links, sources] of alignedBatches(paths, settings)) {
    const mined: string[] = [];
    const rows: string[] = [];
    for (const [row, hypothesis] of hypotheses.entries()) {
      const line = ++metrics.sentences;
      const sentence = {
        line,
        source: sources?.[row] ?? '',
        reference: references[row],
        hypothesis,
        links: links[row],
      };
      const errors = miner.errorsIn(sentence);
      if (errors.length > 0) mined.push(String(line));
      rows.push(...errors.map((error) => miner.rowOf(sentence, error)));
    }
    await lines.write(mined);
    await table.write(rows);
    metrics.mined += mined.length;
    metrics.errors += rows.length;
    job.progress({ done: metrics.sentences, detail: `${metrics.mined} sentences mined` });
  }

  await writeLines(outputs.confusion, miner.confusion.csvLines(list.words));
  if (metrics.mined === 0) job.warn('No sentence has a mistranslated word of the list, so nothing was mined.');
  return { ...metrics, outcomes: miner.outcomes };
}

/** Tallies every outcome, whether or not it counts as an error. */
class Miner {
  readonly confusion = new ConfusionMatrix();
  readonly outcomes: Record<OutcomeKind, number> = { correct: 0, confused: 0, replaced: 0, missing: 0, extra: 0 };
  readonly #list: WordList;
  readonly #hasPhrases: boolean;
  readonly #errorKinds: readonly OutcomeKind[];
  readonly #linksPath: string;

  constructor(list: WordList, errorKinds: readonly OutcomeKind[], linksPath: string) {
    this.#list = list;
    this.#hasPhrases = list.words.some((word) => word.includes(' '));
    this.#errorKinds = errorKinds;
    this.#linksPath = linksPath;
  }

  errorsIn(sentence: Sentence): Outcome[] {
    const [from, to] = [sentence.hypothesis, sentence.reference].map((text) => this.#wordsOf(foldWord(text)));
    const [hypothesis, reference] = [from.words, to.words];
    const links = this.#linksOf(sentence, from.places.length, to.places.length).map(({ source, target }) => ({
      source: from.places[source],
      target: to.places[target],
    }));
    const outcomes = wordOutcomes(hypothesis, reference, links, this.#list);
    for (const outcome of outcomes) {
      this.outcomes[outcome.kind]++;
      this.confusion.add(this.#label(reference, outcome.reference), this.#label(hypothesis, outcome.hypothesis));
    }
    return outcomes.filter((outcome) => this.#errorKinds.includes(outcome.kind));
  }

  rowOf({ line, source, reference, hypothesis }: Sentence, error: Outcome): string {
    const wordOf = (text: string, at: number | undefined): string =>
      at === undefined ? '' : this.#wordsOf(text).words[at];
    const words = [wordOf(reference, error.reference), wordOf(hypothesis, error.hypothesis)];
    return csvLine([line, error.kind, ...words, source, reference, hypothesis]);
  }

  #wordsOf(text: string): Grouped {
    const tokens = splitWords(text);
    return this.#hasPhrases ? groupPhrases(tokens, this.#list) : { words: tokens, places: tokens.map((_, i) => i) };
  }

  #linksOf(sentence: Sentence, hypothesisWords: number, referenceWords: number): Link[] {
    const place = `${this.#linksPath}:${sentence.line}`;
    const links = parseLinks(sentence.links, place);
    const stray = links.find((link) => link.source >= hypothesisWords || link.target >= referenceWords);
    if (!stray) return links;
    throw new InputError(
      `${place}: the link ${stray.source}-${stray.target} does not fit a hypothesis of ${hypothesisWords} words and a ` +
        `reference of ${referenceWords}. Align these same files, with the hypothesis as source and the reference as target.`,
    );
  }

  #label(tokens: readonly string[], at: number | undefined): string {
    return at === undefined ? NONE : (this.#list.words[this.#list.positionOf(tokens[at])] ?? OTHER);
  }
}
