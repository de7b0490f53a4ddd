/** Makes a classifier of a BERT as the transformers library saves it. */
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { normalizeLabel } from '../corpus/labels.js';
import { readLines } from '../io/lines.js';
import { transposed } from '../model/layout.js';
import { mapValues, type Weights } from '../model/weights.js';
import { ModelFiles } from '../pretrained/files.js';
import type { BertShape } from './bert.js';
import type { importStage } from './definitions.js';
import { checkPieces, specsOf, writeClassifier } from './folder.js';
import { JOINT, WordPiece } from './wordpiece.js';

type Config = Readonly<Record<string, unknown>>;

/** The values with which a model computes what ours does. Each is also the default. */
const SUPPORTED = { model_type: 'bert', hidden_act: 'gelu', position_embedding_type: 'absolute', is_decoder: false };

/** From our names of weights to theirs, in order. */
const RENAMINGS: readonly (readonly [RegExp, string])[] = [
  [/^embedding$/, 'embeddings.word_embeddings.weight'],
  [/^position$/, 'embeddings.position_embeddings.weight'],
  [/^segment$/, 'embeddings.token_type_embeddings.weight'],
  [/^embedding\.norm/, 'embeddings.LayerNorm'],
  [/^encoder/, 'encoder.layer'],
  [/self\.(query|key|value)/, 'attention.self.$1'],
  [/self\.out/, 'attention.output.dense'],
  [/self\.norm/, 'attention.output.LayerNorm'],
  [/feed\.in/, 'intermediate.dense'],
  [/feed\.out/, 'output.dense'],
  [/feed\.norm/, 'output.LayerNorm'],
  [/^pooler/, 'pooler.dense'],
  [/^labels/, 'classifier'],
  [/^filler\.dense/, 'cls.predictions.transform.dense'],
  [/^filler\.norm/, 'cls.predictions.transform.LayerNorm'],
  [/^filler/, 'cls.predictions'],
];

function theirName(ours: string): string {
  return RENAMINGS.reduce((name, [from, to]) => name.replace(from, to), ours);
}

function shapeOf(config: Config, title: string): BertShape {
  for (const [key, supported] of Object.entries(SUPPORTED)) {
    if ((config[key] ?? supported) === supported) continue;
    throw new InputError(`${title}/config.json: ${key} is ${JSON.stringify(config[key])}, but must be ${supported}.`);
  }
  const size = (key: string): number => {
    if (Number.isInteger(config[key]) && Number(config[key]) > 0) return Number(config[key]);
    throw new InputError(`${title}/config.json: ${key} must be a whole number from 1.`);
  };
  const shape = {
    vocabulary: size('vocab_size'),
    positions: size('max_position_embeddings'),
    layers: size('num_hidden_layers'),
    width: size('hidden_size'),
    heads: size('num_attention_heads'),
    feed_forward: size('intermediate_size'),
    epsilon: Number(config.layer_norm_eps ?? 1e-12),
  };
  if (shape.width % shape.heads === 0) return shape;
  throw new InputError(`${title}/config.json: num_attention_heads must divide hidden_size.`);
}

/** Those of a model that gives each text one label. */
function labelsOf(config: Config): string[] {
  const isClassifier = [config.architectures].flat().includes('BertForSequenceClassification');
  if (!isClassifier || ['regression', 'multi_label_classification'].includes(`${config.problem_type}`)) return [];
  // transformers does not save its default labels.
  const labels = Object.values(config.id2label ?? ['LABEL_0', 'LABEL_1']).map(normalizeLabel);
  return labels.length > 1 ? labels : [];
}

interface TokenizerFile {
  readonly added_tokens?: readonly { readonly content: string; readonly special: boolean }[];
  readonly model?: { readonly continuing_subword_prefix?: string; readonly vocab: Readonly<Record<string, number>> };
}

/** An editor may leave spaces after a piece, or lines after the last. Other white space can be a piece. */
async function readVocabulary(path: string): Promise<string[]> {
  const pieces = (await readLines(path)).map((line) => line.replace(/[ \t]+$/, ''));
  return pieces.slice(0, pieces.findLastIndex(Boolean) + 1);
}

/** As transformers does, from tokenizer.json if there is one. */
async function piecesOf(files: ModelFiles): Promise<{ pieces: string[]; name: string }> {
  const { model, added_tokens = [] } = await files.json<TokenizerFile>('tokenizer.json', {});
  const added = model
    ? added_tokens.find(({ special }) => !special)?.content
    : Object.keys(await files.json('added_tokens.json', {})).find((piece) => !/^\[\w+\]$/.test(piece));
  if (added) throw new InputError(`${files.title} has added tokens, such as "${added}", which are not supported.`);
  if (!model) return { pieces: await readVocabulary(await files.path('vocab.txt')), name: 'vocab.txt' };
  if (model.continuing_subword_prefix !== JOINT) {
    throw new InputError(`${files.title}/tokenizer.json is not a WordPiece tokenizer.`);
  }
  const pieces: string[] = [];
  for (const [piece, id] of Object.entries(model.vocab)) pieces[id] = piece;
  return { pieces: Array.from(pieces, (piece) => piece ?? ''), name: 'tokenizer.json' };
}

async function tokenizerOf(files: ModelFiles, shape: BertShape): Promise<WordPiece> {
  const config = await files.json<Config>('tokenizer_config.json', {});
  if (!/^BertTokenizer(Fast)?$/.test(`${config.tokenizer_class ?? 'BertTokenizer'}`)) {
    throw new InputError(`${files.title} cuts text with ${config.tokenizer_class}; only BertTokenizer is supported.`);
  }
  const { pieces, name } = await piecesOf(files);
  checkPieces(pieces, shape, `${files.title}/${name}`);
  const lowercase = Boolean(config.do_lower_case ?? true);
  const strip_accents = Boolean(config.strip_accents ?? lowercase);
  const split_chinese = Boolean(config.tokenize_chinese_chars ?? true);
  return new WordPiece({ lowercase, strip_accents, split_chinese }, pieces);
}

/** Under the names that a BertModel of today gives them. The first checkpoints kept TensorFlow's gamma and beta. */
function withPlainNames(weights: Weights): Weights {
  const plain = (name: string): string =>
    name
      .replace(/^bert\./, '')
      .replace(/\.gamma$/, '.weight')
      .replace(/\.beta$/, '.bias');
  return Object.fromEntries(Object.entries(weights).map(([name, values]) => [plain(name), values]));
}

function inOurForm(name: string, theirs: Weights[string]): Weights[string] {
  const { shape, data } = theirs;
  if (shape.length !== 2) return theirs;
  // A text is always the first segment.
  if (name === 'segment') return { shape: [shape[1]], data: data.subarray(0, shape[1]) };
  return ['embedding', 'position', 'labels.weight'].includes(name) ? theirs : transposed(theirs);
}

export async function importBert(job: JobOf<typeof importStage>): Promise<Metrics> {
  const files = await ModelFiles.open(job);
  const config = await files.json<Config>('config.json');
  const whole = shapeOf(config, files.title);
  const { layers = whole.layers } = job.settings;
  if (layers > whole.layers) throw new InputError(`layers is ${layers}, but ${files.title} has ${whole.layers}.`);
  const shape = { ...whole, layers };
  const text = await tokenizerOf(files, shape);
  // What was learnt on top of the last layer says nothing of an earlier one.
  const labels = layers === whole.layers ? labelsOf(config) : [];

  const theirs = withPlainNames(await files.weights());
  const isTied = config.tie_word_embeddings !== false;
  const has = (name: string): boolean => theirName(name) in theirs && (isTied || !name.startsWith('filler'));
  const weights = mapValues(specsOf(shape, labels, has), (spec, name) => {
    if (!has(name)) throw new InputError(`${files.title} lacks the weight ${theirName(name)}.`);
    const weight = inOurForm(name, theirs[theirName(name)]);
    if (weight.shape.join() === spec.shape.join()) return weight;
    const found = theirs[theirName(name)].shape.join(' x ');
    throw new InputError(`${files.title}: ${theirName(name)} is ${found}, which does not fit config.json.`);
  });
  return { ...(await writeClassifier(job.outputs.classifier, { shape, text, labels, weights })), layers, labels };
}
