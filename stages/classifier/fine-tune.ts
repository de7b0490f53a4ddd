/** Teaches a BERT the labels of a corpus. */
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { Exclusion } from '../corpus/exclusion.js';
import { readCorpus } from '../corpus/folder.js';
import { labelsFileOf } from '../corpus/labels.js';
import { classesOf, goldLabels, labelCounts, labelMetric } from '../eval/label-scores.js';
import { corpusScore, totalsOf } from '../eval/metric.js';
import { padded, Sentences } from '../model/sentences.js';
import { labelWeights, poolerWeights } from './bert.js';
import type { fineTuneStage } from './definitions.js';
import { Encoder } from './encoder.js';
import { batchOf, type Examples, fit } from './fit.js';
import { type Classifier, readClassifier, writeClassifier } from './folder.js';

interface Labelled {
  readonly sentences: Sentences;
  readonly labels: readonly string[];
  /** The different labels, each with the place where it first stands. */
  readonly classes: ReadonlyMap<string, string>;
}

async function readLabelled(
  folder: string,
  side: 'source' | 'target',
  encoder: Encoder,
  exclusion: Exclusion,
): Promise<Labelled> {
  const path = labelsFileOf(folder);
  const corpus = await readCorpus(folder);
  const all = goldLabels(corpus.labels ?? [], path);
  const sentences = new Sentences();
  const labels = all.filter(
    (_, row) => !exclusion.covers(corpus.source[row], corpus.target[row]) && encoder.add(corpus[side][row], sentences),
  );
  if (labels.length === 0) throw exclusion.nothingLeftIn([folder]);
  const classes = classesOf(all, path).filter((label) => labels.includes(label));
  return { sentences, labels, classes: new Map(classes.map((label) => [label, `${path}:${all.indexOf(label) + 1}`])) };
}

/** Keeps the classifier's labels, and what it knows of them, if they hold all of `classes`. */
function withLabels(classifier: Classifier, classes: readonly string[]): Classifier {
  if (classes.every((label) => classifier.labels.includes(label))) return classifier;
  const { 'labels.weight': _weight, 'labels.bias': _bias, ...weights } = classifier.weights;
  return { ...classifier, labels: classes, weights };
}

/** With `balance`, each label's sentences weigh the same together, and a sentence weighs 1 on average. */
function examplesOf({ sentences, labels, classes }: Labelled, known: readonly string[], balance: boolean): Examples {
  for (const [label, place] of classes) {
    if (!known.includes(label)) throw new InputError(`${place}: no sentence to learn from has the label "${label}".`);
  }
  const answers = labels.map((label) => known.indexOf(label));
  const counts = known.map(() => 0);
  for (const answer of answers) counts[answer]++;
  const weights = counts.map((count) => (balance ? labels.length / (classes.size * count) : 1));
  return {
    sentences,
    batch(rows) {
      const ids = padded(rows.map((row) => sentences.at(row)));
      const questions = rows.map((row, i) => ({
        place: i * ids.shape[1],
        answer: answers[row],
        weight: weights[answers[row]],
      }));
      return batchOf(ids, questions);
    },
  };
}

export async function fineTune(job: JobOf<typeof fineTuneStage>): Promise<Metrics> {
  const { inputs, settings } = job;
  const given = await readClassifier(inputs.classifier);
  const exclusion = await Exclusion.of(inputs.exclude);
  const encoder = new Encoder(given);
  const train = await readLabelled(inputs.corpus, settings.side, encoder, exclusion);
  const dev = inputs.dev === undefined ? undefined : await readLabelled(inputs.dev, settings.side, encoder, exclusion);
  if (train.classes.size < 2) {
    throw new InputError(`${inputs.corpus} has only the label "${train.labels[0]}", and a classifier needs two.`);
  }
  encoder.warnOfCuts(job);

  const classifier = withLabels(given, [...train.classes.keys()]);
  const { labels } = classifier;
  const f1 = labelMetric('f1', 'macro', labels.length);
  const accuracy = labelMetric('f1', 'micro', labels.length);
  const { weights, metrics } = await fit(job, classifier, {
    subset: encoder.subset,
    train: examplesOf(train, labels, settings.balance),
    dev: dev && examplesOf(dev, labels, false),
    headWeights: (shape) => ({ ...poolerWeights(shape), ...labelWeights(shape, labels.length) }),
    head: (bert, ids, places) => bert.label(ids, places),
    score(loss, guesses) {
      const totals = totalsOf(
        f1,
        guesses.map(([guess, answer]) => labelCounts(guess, answer)),
      );
      return { dev_f1: corpusScore(f1, totals), dev_accuracy: corpusScore(accuracy, totals), dev_loss: loss };
    },
    isBetter(point, than) {
      if (settings.select_by === 'last') return true;
      if (settings.select_by === 'f1' && point.dev_f1 !== than.dev_f1) return point.dev_f1 > than.dev_f1;
      return point.dev_loss < than.dev_loss;
    },
  });
  await writeClassifier(job.outputs.classifier, { ...classifier, weights });
  return { ...metrics, excluded: exclusion.count, labels };
}
