/** The text processing of an imported Marian model: one SentencePiece model for each side, and no tokenizer. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import { createSentenceSplitter } from '../text/sentence-splitter.js';
import { createEncoder, spell } from '../text/sentencepiece.js';
import { readSentencePieceModel, type SentencePieceModel } from '../text/sentencepiece-model.js';
import { SPACE_MARK } from '../text/sentencepiece-normalizer.js';
import { cutToFit, type Side, type SourceParts, type TextProcessor, type TextSettings } from './text.js';
import type { Vocabulary } from './vocabulary.js';

/** At the start of a source, `>>fra<<` is one piece, which chooses the language to write. */
const TAG = /^>>([\w-]+)<</;

export function languageTagsOf({ pieces }: Vocabulary): string[] {
  return pieces.flatMap((piece) => TAG.exec(piece)?.[1] ?? []).sort();
}

export class SentencePieceText implements TextProcessor {
  readonly #encoders: Readonly<Record<Side, (line: string) => string[]>>;
  readonly #split: (line: string) => string[];
  readonly #tags: readonly string[];

  private constructor(
    readonly settings: TextSettings,
    private readonly models: Readonly<Record<Side, SentencePieceModel>>,
    vocabulary: Vocabulary,
  ) {
    this.#encoders = { source: createEncoder(models.source), target: createEncoder(models.target) };
    this.#split = settings.split_sentences ? createSentenceSplitter(settings.source_language) : (line) => [line];
    this.#tags = languageTagsOf(vocabulary);
  }

  static async read(
    settings: TextSettings,
    vocabulary: Vocabulary,
    pathOf: (name: string) => string | Promise<string>,
  ): Promise<SentencePieceText> {
    const source = await readSentencePieceModel(await pathOf('source.spm'));
    const target = await readSentencePieceModel(await pathOf('target.spm'));
    return new SentencePieceText(settings, { source, target }, vocabulary);
  }

  async write(folder: string): Promise<void> {
    for (const [side, { bytes }] of Object.entries(this.models)) await writeFile(join(folder, `${side}.spm`), bytes);
  }

  withContext(vocabulary: Vocabulary): TextProcessor {
    return new SentencePieceText({ ...this.settings, context: true }, this.models, vocabulary);
  }

  toPieces(line: string, side: Side): string[] {
    if (side === 'target') return this.#encoders.target(line);
    const { tag, text } = this.#untagged(line);
    const pieces = this.#encoders.source(text);
    return pieces.length > 0 ? [...tag, ...pieces] : [];
  }

  toParts(line: string): SourceParts {
    const { tag, text } = this.#untagged(line);
    const most = this.settings.max_length - tag.length;
    const sentences = this.#split(text).map((sentence) =>
      cutToFit(this.#encoders.source(sentence), most, (_, next) => next.startsWith(SPACE_MARK)),
    );
    return {
      parts: sentences.flat().map((part) => [...tag, ...part]),
      isCut: sentences.some(({ length }) => length > 1),
    };
  }

  toText(pieces: readonly string[]): string {
    return spell(pieces).join('').trim();
  }

  /** `tag` is one piece or none. */
  #untagged(line: string): { tag: string[]; text: string } {
    const [written = '', language = this.settings.language_tag] = TAG.exec(line) ?? [];
    if (language !== undefined && this.#tags.length > 0 && !this.#tags.includes(language)) {
      const known = this.#tags.join(', ');
      throw new InputError(
        `The line "${line.slice(0, 60)}" asks for a language that the model lacks: it has ${known}.`,
      );
    }
    return { tag: language === undefined ? [] : [`>>${language}<<`], text: line.slice(written.length) };
  }
}
