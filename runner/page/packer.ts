/** The bulk of a report, compressed in parts, so that the page opens without reading any that it does not show. */
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import { sha256 } from '../digest.js';
import type { Packed, PackedText } from './model.js';
import type { Privacy } from './privacy.js';

/** More would compress better, but opening any one text opens its whole bundle. */
const TEXTS_IN_BUNDLE = 16;

/** Of one job. An evaluation of a whole training corpus would otherwise make a file that no one can send. */
export const MOST_SENTENCES = 10_000;

interface OpenBundle {
  readonly id: number;
  readonly texts: (readonly string[])[];
}

export class Packer {
  /** Compressed on other threads, while the next results are read. */
  readonly #parts = new Map<number, Promise<Buffer>>();
  readonly #seen = new WeakMap<readonly string[], PackedText>();
  readonly #texts = new Map<string, PackedText>();
  /** By the kind of text and its number of lines. */
  readonly #open = new Map<string, OpenBundle>();
  #count = 0;

  constructor(readonly privacy: Privacy) {}

  json(value: unknown): string {
    const { inText } = this.privacy;
    return JSON.stringify(value, (_, own) => {
      if (typeof own === 'string') return inText(own);
      const hasPaths = own?.constructor === Object && Object.keys(own).some((name) => name.includes('/'));
      return hasPaths ? Object.fromEntries(Object.entries(own).map(([name, field]) => [inText(name), field])) : own;
    });
  }

  pack<Value>(value: Value): Packed<Value> {
    const id = this.#count++;
    this.#add(id, this.json(value));
    return { id };
  }

  /** Equal texts are kept once. Those of one kind are packed together. */
  packText(kind: string, lines: readonly string[]): PackedText {
    const packed = this.#seen.get(lines) ?? this.#packText(kind, lines.slice(0, MOST_SENTENCES));
    this.#seen.set(lines, packed);
    return packed;
  }

  #packText(kind: string, lines: readonly string[]): PackedText {
    const digest = sha256(JSON.stringify(lines));
    const known = this.#texts.get(digest);
    if (known) return known;
    const slot = `${lines.length} ${kind}`;
    const bundle = this.#open.get(slot) ?? { id: this.#count++, texts: [] };
    this.#open.set(slot, bundle);
    const packed = { bundle: { id: bundle.id }, place: bundle.texts.push(lines.map(this.privacy.inSentence)) - 1 };
    this.#texts.set(digest, packed);
    if (bundle.texts.length === TEXTS_IN_BUNDLE) this.#close(slot, bundle);
    return packed;
  }

  /** Each part in base64, by its id. */
  async finish(): Promise<[number, string][]> {
    for (const [slot, bundle] of this.#open) this.#close(slot, bundle);
    return Promise.all([...this.#parts].map(async ([id, part]) => [id, (await part).toString('base64')]));
  }

  #add(id: number, json: string): void {
    this.#parts.set(id, promisify(deflate)(json));
  }

  #close(slot: string, { id, texts }: OpenBundle): void {
    this.#open.delete(slot);
    this.#add(id, JSON.stringify(texts[0].map((_, row) => texts.map((lines) => lines[row]))));
  }
}
