/** A classifier on an engine: from plain text to the probability of each label. */
import { InputError } from '../../runner/stage.js';
import { type Backend, input, type Program, type Session, type Tensor } from '../engine/graph.js';
import { softmax } from '../engine/neural.js';
import { addBias, matMul } from '../engine/ops.js';
import { batchesByLength } from '../model/batches.js';
import { Parameters } from '../model/parameters.js';
import { padded } from '../model/sentences.js';
import { Bert, encoderWeights, type Head, labelWeights, poolerWeights } from './bert.js';
import { type Classifier, readClassifier } from './folder.js';
import { PieceSubset } from './subset.js';

/** It is fixed, as a batch's shape can change the last bits of a result. */
const BATCH_TOKENS = 2000;

export function logitsOf({ states, output }: Head): Tensor {
  return addBias(matMul(states, output.embeddings, { transposeB: true }), output.bias);
}

export class Predictor {
  /** Sorted, unless the classifier was imported with them. */
  readonly labels: readonly string[];
  readonly #classifier: Classifier;
  readonly #program: Program<'ids' | 'embedding', 'probabilities'>;
  readonly #session: Session;

  static async open(folder: string, backend: Backend): Promise<Predictor> {
    const classifier = await readClassifier(folder);
    if (classifier.labels.length > 0) return new Predictor(classifier, backend);
    throw new InputError(`${folder} has learnt no labels yet. Train it with classifier/fine-tune.`);
  }

  private constructor(classifier: Classifier, { engine, productType }: Backend) {
    const { shape, labels, weights } = classifier;
    // Each batch brings the embeddings that it needs, which spares the engine a copy of the largest weight.
    const [ids, embedding] = [input('int32', 2), input('float32', 2)];
    const { embedding: _, ...layers } = encoderWeights(shape);
    const specs = { ...layers, ...poolerWeights(shape), ...labelWeights(shape, labels.length) };
    const parameters = new Parameters({ weights: specs }, productType);
    const { pass, refresh } = parameters.frozenPass();
    const weight = (name: string): Tensor => (name === 'embedding' ? embedding : pass.weight(name));
    const probabilities = softmax(logitsOf(new Bert(shape, { ...pass, weight }).label(ids)));
    const freeze = { inputs: {}, outputs: {}, updates: refresh() };

    this.labels = labels;
    this.#classifier = classifier;
    this.#program = { inputs: { ids, embedding }, outputs: { probabilities } };
    this.#session = parameters.load(engine, [this.#program, freeze], weights);
    this.#session.run(freeze, {});
  }

  /** A row for each sentence, in the order of `labels`. `cut` hears of each sentence that is too long to read whole. */
  probabilities(sentences: readonly string[], cut?: (index: number) => void): Float32Array[] {
    const { text, shape } = this.#classifier;
    /** Equal sentences are scored once, and so alike. */
    const places = new Map<string, number>();
    const distinct: number[][] = [];
    const own = sentences.map((sentence, index) => {
      const { ids, isCut } = text.encode(sentence, shape.positions);
      if (isCut) cut?.(index);
      const key = ids.join();
      if (!places.has(key)) places.set(key, distinct.push(ids) - 1);
      return places.get(key) as number;
    });
    const lengths = distinct.map((ids) => ids.length);
    const results = new Array<Float32Array>(distinct.length);
    const { length } = this.labels;
    for (const batch of batchesByLength(lengths, BATCH_TOKENS)) {
      const data = this.#run(batch.map((place) => distinct[place]));
      for (const [i, place] of batch.entries()) results[place] = data.subarray(i * length, (i + 1) * length);
    }
    return own.map((place) => results[place]);
  }

  [Symbol.dispose](): void {
    this.#session.close();
  }

  #run(batch: readonly number[][]): Float32Array {
    const subset = new PieceSubset();
    const ids = padded(batch.map((sentence) => sentence.map((id) => subset.add(id))));
    const embedding = subset.rowsOf(this.#classifier.weights.embedding);
    return this.#session.run(this.#program, { ids, embedding }).probabilities.data as Float32Array;
  }
}
