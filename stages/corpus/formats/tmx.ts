/** TMX 1.4 translation memories. A unit's fields are its languages, its `tuid`, and its properties by type. */
import { nameKey } from './column-names.js';
import type { Wanted } from './columns.js';
import type { NamedRecord } from './records.js';
import { unwrap, type XmlHandlers } from './xml.js';

/** These hold the formatting codes of the original document, not text. */
const NATIVE_CODE = new Set(['bpt', 'ept', 'it', 'ph', 'ut']);

interface Field {
  readonly name: string;
  text: string;
}

export class TmxHandlers implements XmlHandlers {
  readonly #wantedNames: Set<string>;
  #sourceLanguage = '';
  #line = 0;
  #variants: Field[] = [];
  #properties: Field[] = [];
  /** What text is now being added to. */
  #current?: Field;
  #codeDepth = 0;

  constructor(wanted: Wanted) {
    this.#wantedNames = new Set(Object.values(wanted).map((choice) => nameKey(String(choice))));
  }

  open(name: string, attributes: Readonly<Record<string, string | undefined>>, line: number): void {
    if (name === 'header') this.#sourceLanguage = attributes.srclang ?? '';
    else if (name === 'tu') {
      this.#line = line;
      this.#variants = [];
      this.#properties = [];
      if (this.#wantedNames.has('tuid')) this.#properties.push({ name: 'tuid', text: attributes.tuid ?? '' });
    } else if (name === 'tuv') this.#variants.push({ name: attributes['xml:lang'] ?? attributes.lang ?? '', text: '' });
    else if (name === 'seg') this.#current = this.#variants.at(-1);
    else if (name === 'prop' && this.#wantedNames.has(nameKey(attributes.type ?? ''))) {
      this.#current = { name: attributes.type ?? '', text: '' };
      this.#properties.push(this.#current);
    } else if (NATIVE_CODE.has(name)) this.#codeDepth++;
  }

  text(text: string): void {
    if (this.#current && this.#codeDepth === 0) this.#current.text += text;
  }

  close(name: string): NamedRecord[] {
    if (name === 'seg' || name === 'prop') this.#current = undefined;
    else if (NATIVE_CODE.has(name)) this.#codeDepth--;
    if (name !== 'tu') return [];

    // The header's source language comes first, which makes it the source when the user names none.
    const source = withoutRegion(this.#sourceLanguage);
    const rank = (variant: Field): number => (withoutRegion(variant.name) === source ? 0 : 1);
    const fields = new Map<string, string>();
    for (const { name: language, text } of this.#variants.toSorted((a, b) => rank(a) - rank(b))) {
      fields.set(this.#fieldName(language), unwrap(text));
    }
    for (const property of this.#properties) fields.set(property.name, property.text);
    return [{ fields, line: this.#line }];
  }

  /** A region counts only when the user asks for it, or the unit has the language twice. */
  #fieldName(language: string): string {
    const base = withoutRegion(language);
    if (base === language) return base;
    const twice = this.#variants.filter((variant) => withoutRegion(variant.name) === base).length > 1;
    return twice || this.#wantedNames.has(nameKey(language)) ? language : base;
  }
}

function withoutRegion(language: string): string {
  return language
    .trim()
    .replace(/[-_].*/, '')
    .toLowerCase();
}
