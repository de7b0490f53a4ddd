/** A model's own text processing: plain text to subword pieces, and back. */
import { type Codes, createSegmenter, undoBpe } from '../text/bpe.js';
import { splitAtSpaces } from '../text/codes.js';
import { createDetokenizer } from '../text/detokenizer.js';
import { createTokenizer } from '../text/tokenizer.js';
import type { Vocabulary } from './vocabulary.js';

export interface TextSettings {
  readonly source_language: string;
  readonly target_language: string;
  readonly lowercase: boolean;
  /** The most pieces in a sentence. */
  readonly max_length: number;
  /** Whether the model reads the source sentence before each one. */
  readonly context?: true;
}

export type Side = 'source' | 'target';

export function tokenizerFor(settings: TextSettings, side: Side): (line: string) => string {
  return createTokenizer(settings[`${side}_language`], { lowercase: settings.lowercase });
}

export function endsWord(piece: string): boolean {
  return !piece.endsWith('@@');
}

export class TextProcessor {
  readonly #tokenizers: Readonly<Record<Side, (line: string) => string>>;
  readonly #segment: (line: string) => string;
  readonly #detokenize: (line: string) => string;

  /** Given a vocabulary, it cuts the pieces that are not in it into smaller ones that are. */
  constructor(
    readonly settings: TextSettings,
    readonly codes: Codes,
    vocabulary?: Vocabulary,
  ) {
    this.#tokenizers = { source: tokenizerFor(settings, 'source'), target: tokenizerFor(settings, 'target') };
    this.#segment = createSegmenter(codes, { vocabulary: vocabulary && new Set(vocabulary.pieces) });
    this.#detokenize = createDetokenizer(settings.target_language, { unescape: false, typographic: true });
  }

  /** The same, for a model that is to read context. */
  withContext(vocabulary: Vocabulary): TextProcessor {
    return new TextProcessor({ ...this.settings, context: true }, this.codes, vocabulary);
  }

  toPieces(line: string, side: Side): string[] {
    return splitAtSpaces(this.#segment(this.#tokenizers[side](line)));
  }

  toText(pieces: readonly string[]): string {
    return this.#detokenize(undoBpe(pieces.join(' ')));
  }
}
