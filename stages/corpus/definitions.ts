import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { encodingSetting as encoding } from '../io/settings.js';
import { HINDI_DESCRIPTION, normalizerSettings } from '../text/settings.js';
import { sharing } from '../versions.js';

const corpus = { description: 'A corpus, as corpus/load makes it.', kind: 'folder' } as const;
const kept = {
  description: 'The pairs that are kept, in their order, with all their columns.',
  kind: 'folder',
} as const;
const keptMetrics = { pairs: 'Pairs kept.', dropped: 'Pairs dropped.' } as const;
const seed = { description: 'The seed of the random choice.', type: 'integer', default: 1 } as const;
const optionalFile = { kind: 'file', optional: true } as const;
const column = {
  anyOf: [
    { type: 'integer', minimum: 1 },
    { type: 'string', minLength: 1 },
  ],
} as const;
const labelList = {
  type: 'array',
  items: { anyOf: [{ type: 'string' }, { type: 'number' }, { type: 'boolean' }] },
  minItems: 1,
} as const;
const sides = { enum: [false, true, 'source', 'target'], default: false } as const;

export const loadStage = defineStage({
  name: 'corpus/load',
  version: 3,
  shared: sharing('lines', 'corpus'),
  description:
    'Makes a corpus from two files of lines or of WMT SGML, or from one table: TSV, CSV, JSON Lines, TMX or WMT XML. ' +
    'Any of them may be gzipped.',
  inputs: {
    source: { description: 'The sentences to translate.', ...optionalFile },
    target: { description: 'Their translations.', ...optionalFile },
    table: { description: 'One file with both sides, in place of `source` and `target`.', ...optionalFile },
    documents: { description: "The name of each pair's document, one a line.", ...optionalFile },
    context: {
      description: 'The source sentence before each pair, one a line, where the pairs are not whole documents.',
      ...optionalFile,
    },
    labels: { description: "Each pair's label, one a line. Labels are stored in lower case.", ...optionalFile },
    scores: { description: 'A number for each pair, one a line.', ...optionalFile },
  },
  settings: {
    source_column: {
      description: "The source's column in the table: its name or its number from 1, or in TMX its language.",
      ...column,
    },
    target_column: {
      description: 'The same for the target. Where a WMT file has several references, the name of one.',
      ...column,
    },
    documents_column: { description: 'Default: a column named document, doc or docid, if there is one.', ...column },
    labels_column: { description: 'Default: a column named label, if there is one.', ...column },
    scores_column: { description: 'The column that holds a number for each pair.', ...column },
    format: {
      description: "Default: told from the file's content.",
      enum: ['lines', 'tsv', 'csv', 'jsonl', 'tmx', 'wmt-xml', 'wmt-sgml'],
    },
    delimiter: {
      description: 'What divides the cells. Default: whichever of tab, |||, semicolon, comma and | gives even rows.',
      type: 'string',
      minLength: 1,
    },
    header: { description: 'Whether the table has a header. Default: told from its first rows.', type: 'boolean' },
    quoted: {
      description:
        'Whether quotes enclose cells, as in CSV, or are just text. Default: yes, but in TSV told from the file.',
      type: 'boolean',
    },
    encoding,
  },
  outputs: { corpus: { description: 'A folder with one file for each column.', kind: 'folder' } },
  metrics: {
    pairs: 'Sentence pairs in the corpus.',
    empty_sides: 'Pairs among them whose source or target is empty.',
    skipped: 'Units of TMX or WMT XML that were left out because they lack one of the two sides.',
  },
  check(settings, given) {
    const files = given.filter((name) => name === 'source' || name === 'target').length;
    const table = given.includes('table');
    if (files !== (table ? 0 : 2)) return ['Give either the inputs `source` and `target`, or the input `table`.'];
    const extras = ['documents', 'labels', 'scores'] as const;
    const twice = extras.filter((name) => given.includes(name) && settings[`${name}_column`] !== undefined);
    const forTables = [...extras.map((name) => `${name}_column` as const), 'delimiter', 'header', 'quoted'] as const;
    return table
      ? twice.map((name) => `Give either the input \`${name}\` or the setting \`${name}_column\`.`)
      : forTables
          .filter((name) => settings[name] !== undefined)
          .map((name) => `\`${name}\` needs the input \`table\`.`);
  },
  run: async (job): Promise<Metrics> => (await import('./load.js')).load(job),
});

export const downloadStage = defineStage({
  name: 'corpus/download',
  version: 1,
  description: 'Downloads one file and checks it against its checksum. A download that breaks off is continued.',
  inputs: {},
  settings: {
    url: {
      description: 'An http or https address, with no password in it.',
      type: 'string',
      pattern: '^https?://[^/@\\s]+(/.*)?$',
      required: true,
    },
    sha256: {
      description: "The file's SHA-256, as sha256sum prints it.",
      type: 'string',
      pattern: '^[0-9a-fA-F]{64}$',
      required: true,
    },
  },
  outputs: { file: { description: 'The file as it was served. corpus/load reads it gzipped or plain.', kind: 'file' } },
  metrics: { bytes: 'The size of the file.' },
  run: async (job): Promise<Metrics> => (await import('./download.js')).download(job),
});

export const contextStage = defineStage({
  name: 'corpus/context',
  version: 1,
  shared: sharing('lines', 'corpus'),
  description:
    'Gives each pair the source sentence before it in its document. Use it before any row is dropped or moved: ' +
    'later stages keep the context with its row.',
  inputs: { corpus: { description: 'A corpus with documents, in their order.', kind: 'folder' } },
  settings: {},
  outputs: {
    corpus: { description: 'The same pairs with a `context` column, empty where a document starts.', kind: 'folder' },
  },
  metrics: { pairs: 'Pairs read and written.', with_context: 'Those of them that have a context.' },
  run: async (job): Promise<Metrics> => (await import('./context.js')).addContext(job),
});

export const cleanStage = defineStage({
  name: 'corpus/clean',
  version: 2,
  shared: sharing('lines', 'corpus'),
  description: 'Drops pairs that are empty, too long, uneven, repeated, or found in a test set.',
  inputs: {
    corpus,
    exclude: {
      description:
        'Test sets, as corpora or text files. A pair is dropped if either side is in one, whatever its case or spacing.',
      kind: 'any',
      list: true,
      optional: true,
    },
  },
  settings: {
    min_length: { description: 'The least length of each side.', type: 'integer', minimum: 0, default: 1 },
    max_length: {
      description: 'The greatest length of each side. Default: 250 words or 1500 characters.',
      type: 'integer',
      minimum: 1,
    },
    max_ratio: { description: 'How many times longer one side may be.', type: 'number', minimum: 1, default: 9 },
    unit: {
      description: 'What lengths count. Characters, without spaces, suit languages that are written with none.',
      enum: ['words', 'characters'],
      default: 'words',
    },
    duplicates: {
      description: 'Keeps only the first of equal pairs, of pairs with equal sources or targets, or keeps them all.',
      enum: ['pairs', 'sources', 'targets', 'keep'],
      default: 'pairs',
    },
  },
  outputs: { corpus: kept },
  metrics: {
    ...keptMetrics,
    too_short: 'Dropped for a side under `min_length`. Each pair counts under the first rule that it breaks.',
    too_long: 'Dropped for a side over `max_length`.',
    bad_ratio: 'Dropped for `max_ratio`.',
    overlapping: 'Dropped for a side that is in `exclude`.',
    duplicates: 'Dropped as a repeat.',
  },
  check: ({ min_length, max_length }) =>
    max_length !== undefined && min_length > max_length ? ['`min_length` is greater than `max_length`.'] : [],
  run: async (job): Promise<Metrics> => (await import('./clean.js')).clean(job),
});

export const normalizeCorpusStage = defineStage({
  name: 'corpus/normalize',
  version: 1,
  shared: sharing('lines', 'corpus', 'normalizer'),
  description: 'Normalizes the Unicode form, whitespace and case of both sides, and the spelling of Hindi.',
  inputs: { corpus },
  settings: {
    ...normalizerSettings,
    lowercase: { description: 'Writes one side in lower case, or with true both.', ...sides },
    hindi: { description: `The side to normalize as Hindi, ${HINDI_DESCRIPTION}.`, ...sides },
  },
  outputs: { corpus: { description: 'The same pairs, with all their columns.', kind: 'folder' } },
  metrics: { pairs: 'Pairs read and written.', changed: 'Pairs in which something changed.' },
  run: async (job): Promise<Metrics> => (await import('./normalize.js')).normalizeCorpus(job),
});

const partSize = {
  anyOf: [
    { type: 'integer', minimum: 0 },
    { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
  ],
  default: 1000,
} as const;

export const splitStage = defineStage({
  name: 'corpus/split',
  version: 3,
  shared: sharing('lines', 'corpus', 'random'),
  description: 'Splits a corpus at random into training, dev and test sets. Pairs keep their order within each.',
  inputs: { corpus },
  settings: {
    dev: { description: 'The size of the dev set: a number of pairs, or a fraction below 1.', ...partSize },
    test: { description: 'The size of the test set: a number of pairs, or a fraction below 1.', ...partSize },
    by: {
      description:
        'With documents, each set takes whole documents until it is large enough. With pairs, those with the same ' +
        'source go to the same set. Default: documents, if the corpus has them.',
      enum: ['pairs', 'documents'],
    },
    seed,
  },
  outputs: {
    train: { description: 'All that is in neither of the others.', kind: 'folder' },
    dev: { description: 'The dev set.', kind: 'folder' },
    test: { description: 'The test set. It does not change with the size of the dev set.', kind: 'folder' },
  },
  metrics: { train_pairs: 'Pairs in `train`.', dev_pairs: 'Pairs in `dev`.', test_pairs: 'Pairs in `test`.' },
  run: async (job): Promise<Metrics> => (await import('./split.js')).split(job),
});

export const sampleStage = defineStage({
  name: 'corpus/sample',
  version: 3,
  shared: sharing('lines', 'corpus', 'random'),
  description: 'Keeps a random part of a corpus. With the same seed, a larger sample contains a smaller one.',
  inputs: { corpus },
  settings: {
    pairs: { description: 'How many pairs to keep.', type: 'integer', minimum: 0 },
    fraction: { description: 'The share to keep, in place of `pairs`.', type: 'number', minimum: 0, maximum: 1 },
    by: {
      description: 'With documents, takes whole documents until the sample is large enough.',
      enum: ['pairs', 'documents'],
      default: 'pairs',
    },
    seed,
  },
  outputs: { corpus: kept },
  metrics: keptMetrics,
  check: ({ pairs, fraction }) =>
    (pairs === undefined) === (fraction === undefined) ? ['Set either `pairs` or `fraction`.'] : [],
  run: async (job): Promise<Metrics> => (await import('./sample.js')).sample(job),
});

export const concatenateStage = defineStage({
  name: 'corpus/concatenate',
  version: 2,
  shared: sharing('lines', 'corpus'),
  description: 'Joins corpora end to end.',
  inputs: { corpora: { description: 'The corpora, in order.', kind: 'folder', list: true } },
  settings: {},
  outputs: {
    corpus: {
      description:
        "All the pairs, with labels and scores if every corpus has them. A document's name gains its corpus's " +
        'number, and a pair that had no document is one by itself, with an empty context.',
      kind: 'folder',
    },
  },
  metrics: { pairs: 'Pairs in all.' },
  run: async (job): Promise<Metrics> => (await import('./concatenate.js')).concatenate(job),
});

export const filterStage = defineStage({
  name: 'corpus/filter',
  version: 1,
  shared: sharing('lines', 'corpus'),
  description: 'Keeps or drops pairs by their label, whatever its case or padding.',
  inputs: { corpus },
  settings: {
    keep: { description: 'The labels to keep.', ...labelList },
    drop: { description: 'The labels to drop, in place of `keep`.', ...labelList },
  },
  outputs: { corpus: kept },
  metrics: keptMetrics,
  check: ({ keep, drop }) => ((keep === undefined) === (drop === undefined) ? ['Set either `keep` or `drop`.'] : []),
  run: async (job): Promise<Metrics> => (await import('./filter.js')).filter(job),
});

export const statisticsStage = defineStage({
  name: 'corpus/statistics',
  version: 1,
  shared: sharing('lines', 'corpus'),
  description: "Counts a corpus's pairs, documents, words and labels, and measures its sentences in words.",
  inputs: { corpus },
  settings: {},
  outputs: { statistics: { description: 'The metrics, as JSON.', kind: 'file', fileName: 'statistics.json' } },
  metrics: {
    pairs: 'Sentence pairs.',
    documents: 'Distinct documents, or 0 if the corpus has none.',
    duplicates: 'Pairs that repeat an earlier one.',
    empty_sides: 'Pairs whose source or target is empty.',
    ...Object.fromEntries(
      ['source', 'target'].flatMap((side) => [
        [`${side}_words`, `Words in the ${side}.`],
        [`${side}_distinct_words`, `Distinct words in the ${side}.`],
        [`${side}_mean_length`, `The mean length of a ${side} sentence.`],
        [`${side}_median_length`, `The length that half of the ${side} sentences do not exceed.`],
        [`${side}_p95_length`, `The length that 95% of the ${side} sentences do not exceed.`],
        [`${side}_max_length`, `The length of the longest ${side} sentence.`],
      ]),
    ),
    labels: 'The number of pairs with each label.',
  },
  run: async (job): Promise<Metrics> => (await import('./statistics.js')).statistics(job),
});

export const corpusStages: readonly StageDefinition[] = [
  loadStage,
  downloadStage,
  contextStage,
  cleanStage,
  normalizeCorpusStage,
  splitStage,
  sampleStage,
  concatenateStage,
  filterStage,
  statisticsStage,
];
