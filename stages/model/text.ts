/** A model's own text processing: plain text to subword pieces, and back. */
import { join } from 'node:path';
import { createSegmenter, undoBpe } from '../text/bpe.js';
import { type Codes, splitAtSpaces, writeCodes } from '../text/codes.js';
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

  // Only imported models have the rest.
  /** Default: our tokenizer, then BPE. */
  readonly subwords?: 'sentencepiece';
  /** Whether each sentence of a line is translated on its own. */
  readonly split_sentences?: boolean;
  /** The `fra` of `>>fra<<`, for a source with no tag of its own. */
  readonly language_tag?: string;
}

export type Side = 'source' | 'target';

/** A source line as the runs of pieces that are translated one by one. None is longer than `max_length`. */
export interface SourceParts {
  readonly parts: string[][];
  /** Whether something was cut because it was too long. */
  readonly isCut: boolean;
}

/** All that another thread needs to cut text as a `BpeText` does. */
export interface BpeRecipe {
  readonly settings: TextSettings;
  readonly codes: Codes;
  /** Those that may be written. Default: all. */
  readonly pieces?: readonly string[];
}

export interface TextProcessor {
  readonly settings: TextSettings;
  /** Without one, a corpus is cut line by line with `toPieces`, on one core. */
  readonly recipe?: BpeRecipe;
  /** The same, for a model that is to read context. */
  withContext(vocabulary: Vocabulary): TextProcessor;
  toPieces(line: string, side: Side): string[];
  toParts(line: string): SourceParts;
  toText(pieces: readonly string[]): string;
  /** Adds its files to a model's folder. */
  write(folder: string): Promise<void>;
}

export function tokenizerFor(settings: TextSettings, side: Side): (line: string) => string {
  return createTokenizer(settings[`${side}_language`], { lowercase: settings.lowercase });
}

export function endsWord(piece: string): boolean {
  return !piece.endsWith('@@');
}

/** Cuts after the last sentence that fits, or else the last word, or else the last piece. */
export function cutToFit(
  pieces: readonly string[],
  most: number,
  isBetweenWords: (piece: string, next: string) => boolean = endsWord,
): string[][] {
  const parts: string[][] = [];
  for (let start = 0; start < pieces.length; start += parts[parts.length - 1].length) {
    const window = pieces.slice(start, start + most);
    const cut = (after: RegExp): number =>
      window.findLastIndex((piece, i) => after.test(piece) && isBetweenWords(piece, pieces[start + i + 1])) + 1;
    const fits = start + most >= pieces.length;
    parts.push(fits ? window : window.slice(0, cut(/^[.?!।。]$/) || cut(/^/) || most));
  }
  return parts;
}

/** That of a model which was trained here. */
export class BpeText implements TextProcessor {
  readonly recipe: BpeRecipe;
  readonly #tokenizers: Readonly<Record<Side, (line: string) => string>>;
  readonly #segment: (line: string) => string;
  readonly #detokenize: (line: string) => string;

  /** Given a vocabulary, it cuts the pieces that are not in it into smaller ones that are. */
  constructor(
    readonly settings: TextSettings,
    private readonly codes: Codes,
    vocabulary?: Vocabulary,
  ) {
    this.recipe = { settings, codes, pieces: vocabulary && [...vocabulary.pieces] };
    this.#tokenizers = { source: tokenizerFor(settings, 'source'), target: tokenizerFor(settings, 'target') };
    this.#segment = createSegmenter(codes, { vocabulary: vocabulary && new Set(vocabulary.pieces) });
    this.#detokenize = createDetokenizer(settings.target_language, { unescape: false, typographic: true });
  }

  write(folder: string): Promise<void> {
    return writeCodes(join(folder, 'bpe.codes'), this.codes);
  }

  withContext(vocabulary: Vocabulary): TextProcessor {
    return new BpeText({ ...this.settings, context: true }, this.codes, vocabulary);
  }

  toPieces(line: string, side: Side): string[] {
    return splitAtSpaces(this.#segment(this.#tokenizers[side](line)));
  }

  toParts(line: string): SourceParts {
    const parts = cutToFit(this.toPieces(line, 'source'), this.settings.max_length);
    return { parts, isCut: parts.length > 1 };
  }

  toText(pieces: readonly string[]): string {
    return this.#detokenize(undoBpe(pieces.join(' ')));
  }
}
