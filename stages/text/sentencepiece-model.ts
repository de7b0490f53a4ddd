/** Reads a SentencePiece model: a protocol buffer, whose field numbers are those of its sentencepiece_model.proto. */
import { readFile } from 'node:fs/promises';
import { PbfReader } from 'pbf';
import { InputError } from '../../runner/stage.js';

/** Piece types. The others (unknown, control, unused and byte) never match text. */
export const NORMAL = 1;
export const USER_DEFINED = 4;
const UNKNOWN = 2;
const UNUSED = 5;

export interface Piece {
  text: string;
  score: number;
  type: number;
}

export interface Normalization {
  /** The rules that replace characters, compiled; empty for none. */
  rules: Uint8Array;
  addsFirstSpace: boolean;
  removesExtraSpaces: boolean;
}

export interface SentencePieceModel {
  /** The file as it was read. */
  readonly bytes: Uint8Array;
  readonly pieces: Piece[];
  readonly normalization: Normalization;
  algorithm: 'unigram' | 'bpe';
  /** Whether an unknown character is spelt in bytes, as `<0xC3>`. */
  hasByteFallback: boolean;
}

function readPiece(field: number, piece: Piece, from: PbfReader): void {
  // Unlike the reader's own decoder, this one keeps a leading U+FEFF.
  if (field === 1) piece.text = Buffer.from(from.readBytes()).toString();
  if (field === 2) piece.score = from.readFloat();
  if (field === 3) piece.type = from.readVarint();
}

function readTrainer(field: number, model: SentencePieceModel, from: PbfReader): void {
  if (field === 3) {
    const type = from.readVarint();
    if (type > 2) throw new Error('it is neither a unigram nor a BPE model');
    model.algorithm = type === 2 ? 'bpe' : 'unigram';
  }
  if (field === 24 && from.readBoolean()) throw new Error('it marks the ends of words, not their starts');
  if (field === 35) model.hasByteFallback = from.readBoolean();
}

function readNormalizer(field: number, normalization: Normalization, from: PbfReader): void {
  if (field === 2) normalization.rules = from.readBytes();
  if (field === 3) normalization.addsFirstSpace = from.readBoolean();
  if (field === 4) normalization.removesExtraSpaces = from.readBoolean();
  if (field === 5 && !from.readBoolean()) throw new Error('it does not mark spaces');
}

function readDenormalizer(field: number, _: unknown, from: PbfReader): void {
  if (field === 2 && from.readBytes().length > 0) throw new Error('it has rules for denormalizing');
}

function readTop(field: number, model: SentencePieceModel, from: PbfReader): void {
  if (field === 1) model.pieces.push(from.readMessage(readPiece, { text: '', score: 0, type: NORMAL }));
  if (field === 2) from.readMessage(readTrainer, model);
  if (field === 3) from.readMessage(readNormalizer, model.normalization);
  if (field === 5) from.readMessage(readDenormalizer, undefined);
}

export async function readSentencePieceModel(path: string): Promise<SentencePieceModel> {
  try {
    const bytes = await readFile(path);
    const rules = new Uint8Array();
    const normalization = { rules, addsFirstSpace: true, removesExtraSpaces: true };
    const model: SentencePieceModel = {
      bytes,
      pieces: [],
      normalization,
      algorithm: 'unigram',
      hasByteFallback: false,
    };
    const reader = new PbfReader(bytes);
    reader.readFields(readTop, model);
    if (reader.pos > bytes.length) throw new Error('it is cut short');
    if (!model.pieces.some(({ type }) => type === UNKNOWN)) throw new Error('it has no piece for unknown text');
    if (model.algorithm === 'bpe' && model.pieces.some(({ type }) => type === UNUSED))
      throw new Error('it has merges that are switched off');
    return model;
  } catch (error) {
    throw new InputError(`${path} cannot be used as a SentencePiece model: ${(error as Error).message}.`);
  }
}
