import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { networkOf, writeModel } from '../model/folder.js';
import { languageTagsOf, SentencePieceText } from '../model/sentencepiece-text.js';
import type { Vocabulary } from '../model/vocabulary.js';
import { countWeights } from '../model/weights.js';
import { baseLanguage } from '../text/language.js';
import type { importStage } from './definitions.js';
import { ModelFiles } from './files.js';
import { readMarianConfig } from './marian-config.js';
import { readMarianVocabulary, type TokenizerConfig } from './marian-vocabulary.js';
import { readMarianWeights } from './marian-weights.js';

type ImportJob = JobOf<typeof importStage>;

/** A model of several languages names them as `de+nl` or `ROMANCE`, and gets the code for an undetermined one. */
function languageOf(name: unknown): string {
  return typeof name === 'string' && /^[a-z]{2,3}$/.test(name) && name !== 'und' ? baseLanguage(name) : 'und';
}

function checkLanguageTag(
  { settings: { language_tag }, warn }: ImportJob,
  title: string,
  vocabulary: Vocabulary,
): void {
  const tags = languageTagsOf(vocabulary);
  if (language_tag !== undefined && !tags.includes(language_tag))
    throw new InputError(`language_tag is ${language_tag}, but ${title} knows ${tags.join(', ') || 'no tags'}.`);
  if (language_tag === undefined && tags.length > 1)
    warn(`${title} writes ${tags.join(', ')}: choose one with language_tag, or start each line as in >>${tags[0]}<<.`);
}

export async function importModel(job: ImportJob): Promise<Metrics> {
  const { language_tag, split_sentences } = job.settings;
  // The weights come last, so that a model that does not fit is refused before they are downloaded.
  const files = await ModelFiles.open(job);
  const config = await readMarianConfig(files);
  const tokenizer = await files.json<TokenizerConfig>('tokenizer_config.json', {});
  const { vocabulary, oldIds } = await readMarianVocabulary(files, config, tokenizer);
  checkLanguageTag(job, files.title, vocabulary);
  const settings = {
    source_language: languageOf(tokenizer.source_lang),
    target_language: languageOf(language_tag ?? tokenizer.target_lang),
    lowercase: false,
    // END takes the last position.
    max_length: config.positions - 1,
    subwords: 'sentencepiece',
    split_sentences,
    language_tag,
  } as const;
  const text = await SentencePieceText.read(settings, vocabulary, (name) => files.path(name));

  const architecture = { name: 'transformer', vocabulary: oldIds.length, ...config.shape } as const;
  const { weights, unused } = await readMarianWeights(files, config, oldIds, networkOf(architecture).weights);
  if (unused.length > 0)
    job.warn(`${files.title} has ${unused.length} tensors that are not used, such as ${unused[0]}.`);
  await writeModel(job.outputs.model, { architecture, text, vocabulary, weights });
  return { vocabulary: oldIds.length, parameters: countWeights(weights) };
}
