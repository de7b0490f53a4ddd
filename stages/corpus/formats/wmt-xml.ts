/**
 * The XML of WMT's test sets since 2021, where one file holds sources, references and system outputs. A segment's
 * fields are `src`, `ref.TRANSLATOR`, `hyp.SYSTEM`, `doc`, and its document's other attributes, such as `domain`.
 */
import type { NamedRecord } from './records.js';
import { unwrap, type XmlHandlers } from './xml.js';

export class WmtXmlHandlers implements XmlHandlers {
  #document: [string, string][] = [];
  /** The document's segments by id. */
  #segments = new Map<string, { fields: Map<string, string>; line: number }>();
  /** The field that the segments now being read belong to. */
  #field?: string;
  #position = 0;
  #open?: { fields: Map<string, string>; text: string };

  open(name: string, attributes: Readonly<Record<string, string | undefined>>, line: number): void {
    if (name === 'doc') {
      this.#document = Object.entries(attributes).map(([key, value]) => [key === 'id' ? 'doc' : key, value ?? '']);
      this.#segments = new Map();
    } else if (name === 'src' || name === 'ref' || name === 'hyp') {
      const author = attributes.translator ?? attributes.system;
      this.#field = author ? `${name}.${author}` : name;
      this.#position = 0;
    } else if (name === 'seg' && this.#field) {
      this.#position++;
      const id = attributes.id ?? String(this.#position);
      const segment = this.#segments.get(id) ?? { fields: new Map(), line };
      this.#segments.set(id, segment);
      this.#open = { fields: segment.fields, text: '' };
    }
  }

  text(text: string): void {
    if (this.#open) this.#open.text += text;
  }

  close(name: string): NamedRecord[] {
    if (name === 'seg' && this.#open && this.#field) {
      this.#open.fields.set(this.#field, unwrap(this.#open.text));
      this.#open = undefined;
    } else if (name === 'src' || name === 'ref' || name === 'hyp') this.#field = undefined;
    if (name !== 'doc') return [];
    return [...this.#segments.values()].map(({ fields, line }) => ({
      fields: new Map([...fields, ...this.#document]),
      line,
    }));
  }
}
