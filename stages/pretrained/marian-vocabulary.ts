/** Gives a Marian model's pieces new ids, with our four special ones first. */
import { END, PAD, START, UNKNOWN, Vocabulary } from '../model/vocabulary.js';
import type { ModelFiles } from './files.js';
import { type MarianConfig, unsupported } from './marian-config.js';

export interface TokenizerConfig {
  readonly source_lang?: unknown;
  readonly target_lang?: unknown;
  readonly separate_vocabs?: boolean;
  readonly added_tokens_decoder?: Readonly<Record<string, { readonly content: string }>>;
}

export interface MarianVocabulary {
  readonly vocabulary: Vocabulary;
  /** For each new id, the old one. Marian's padding also starts the decoder, so its id stands here twice. */
  readonly oldIds: readonly number[];
}

export async function readMarianVocabulary(
  files: ModelFiles,
  { rows, ids }: MarianConfig,
  tokenizer: TokenizerConfig,
): Promise<MarianVocabulary> {
  if (tokenizer.separate_vocabs) throw unsupported(files, 'it has one vocabulary for each language');
  const listed = await files.json<Record<string, number>>('vocab.json');
  const pieces = new Map<number, string>();
  for (const [piece, id] of Object.entries(listed)) {
    const entry = `vocab.json gives ${JSON.stringify(piece)} the id ${JSON.stringify(id)}`;
    if (!Number.isInteger(id) || id < 0 || id >= rows) throw unsupported(files, `${entry}, but vocab_size is ${rows}`);
    if (pieces.has(id)) throw unsupported(files, `${entry}, which ${JSON.stringify(pieces.get(id))} has too`);
    pieces.set(id, piece);
  }
  if (listed['<unk>'] === undefined) throw unsupported(files, 'vocab.json has no <unk>');
  const oldIds: number[] = Object.assign([], {
    [PAD]: ids.pad,
    [UNKNOWN]: listed['<unk>'],
    [START]: ids.start,
    [END]: ids.end,
  });
  const specials = new Set([ids.pad, listed['<unk>'], ids.end]);

  const added = [
    ...Object.entries(await files.json<Record<string, number>>('added_tokens.json', {})),
    ...Object.entries(tokenizer.added_tokens_decoder ?? {}).map(([id, { content }]) => [content, Number(id)] as const),
  ].find(([, id]) => id < rows && !specials.has(id));
  if (added) throw unsupported(files, `${added[0]} was added to its tokenizer, and SentencePiece would cut it up`);

  const vocabulary = new Vocabulary();
  for (let id = 0; id < rows; id++) {
    if (specials.has(id)) continue;
    // A row with no piece still has its share of the probability. No text gives a piece with a space in it.
    oldIds[vocabulary.add(pieces.get(id) ?? `<no piece ${id}>`)] = id;
  }
  return { vocabulary, oldIds };
}
