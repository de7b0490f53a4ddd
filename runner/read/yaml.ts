/** Text to tree: YAML 1.2 with merge keys, within the limits on nesting and aliases. */
import {
  isAlias,
  isMap,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { Mistakes, type Place } from '../errors.js';
import { LIMITS } from '../limits.js';
import { suggestion } from '../words.js';
import type { MapEntry, Node, ScalarNode } from './tree.js';

const TOO_DEEP = `lists and maps are nested more than ${LIMITS.nesting} deep, which is the limit`;

function explain(error: YAMLError): string {
  if (error.code === 'MULTIPLE_DOCS') return 'the file holds more than one YAML document; remove this "---"';
  if (error.code === 'RESOURCE_EXHAUSTION') return TOO_DEEP;
  if (/Alias cannot be an empty/.test(error.message)) return `a bare * is an alias in YAML; for all values, write '*'`;
  const hint = error.code === 'BLOCK_AS_IMPLICIT_KEY' ? '; put text that holds ": " in quotes, or after "|"' : '';
  return `invalid YAML: ${error.message}${hint}`;
}

interface Anchor {
  readonly node: Node;
  readonly size: number;
  readonly height: number;
}

export interface Parsed {
  readonly tree: Node;
  /** How many values it has, with every alias written out. */
  readonly values: number;
  /** It has no anchor or merge key, by which one part could change the meaning of another. */
  readonly isSelfContained: boolean;
}

class TreeBuilder {
  readonly #anchors = new Map<string, Anchor>();
  /** How many values there would be with every alias written out. */
  #size = 0;
  #deepest = 0;
  #hasMerged = false;

  constructor(
    readonly placeAt: (offset: number) => Place,
    readonly mistakes: Mistakes,
  ) {}

  parse(source: unknown): Parsed {
    const tree = this.build(source, 0, this.placeAt(0));
    return { tree, values: this.#size, isSelfContained: this.#anchors.size === 0 && !this.#hasMerged };
  }

  build(source: unknown, depth: number, around: Place): Node {
    const { range, anchor } = (source ?? {}) as { range?: number[]; anchor?: string };
    const place = range ? this.placeAt(range[0]) : around;
    if (isAlias(source)) return this.#alias(source.source, depth, place);
    const [sizeBefore, deepestBefore] = [this.#size, this.#deepest];
    this.#deepest = depth;
    this.#count(1, depth, place);
    const node = this.#plain(source, depth, place);
    if (anchor) this.#anchors.set(anchor, { node, size: this.#size - sizeBefore, height: this.#deepest - depth });
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return node;
  }

  #count(size: number, depth: number, place: Place): void {
    this.#size += size;
    this.#deepest = Math.max(this.#deepest, depth);
    if (depth > LIMITS.nesting) this.mistakes.stop(place, TOO_DEEP);
    if (this.#size > LIMITS.values) {
      this.mistakes.stop(place, `with its aliases written out, the file is past the limit of ${LIMITS.values} values`);
    }
  }

  #alias(name: string, depth: number, place: Place): Node {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const hint = suggestion(name, this.#anchors.keys());
      return this.mistakes.stop(place, `the alias *${name} has no complete anchor above it${hint}`);
    }
    this.#count(anchor.size, depth + anchor.height, place);
    return anchor.node;
  }

  #plain(source: unknown, depth: number, place: Place): Node {
    if (isMap(source)) return { kind: 'map', entries: this.#entries(source.items, depth, place), place };
    if (isPair(source)) return { kind: 'map', entries: this.#entries([source], depth, place), place };
    if (isSeq(source)) {
      return { kind: 'list', items: source.items.map((item) => this.build(item, depth + 1, place)), place };
    }
    if (!isScalar(source)) return { kind: 'scalar', value: null, text: '', place };
    const text = source.source ?? String(source.value);
    const { value } = source;
    const isJson = value === null || typeof value === 'boolean' || Number.isFinite(value);
    return { kind: 'scalar', value: isJson ? (value as ScalarNode['value']) : text, text, place };
  }

  #entries(pairs: YAMLMap['items'], depth: number, place: Place): MapEntry[] {
    const entries = new Map<string, MapEntry>();
    const own = new Set<string>();
    for (const pair of pairs) {
      const key = this.build(pair.key, depth + 1, place);
      const value = this.build(pair.value, depth + 1, key.place);
      if (key.kind !== 'scalar') this.mistakes.add(key.place, 'a key must be a single value');
      else if (key.text === '<<') this.#merge(value, entries);
      else if (own.has(key.text)) this.mistakes.add(key.place, `the key "${key.text}" is given twice`);
      else {
        own.add(key.text);
        entries.set(key.text, { key, value });
      }
    }
    return [...entries.values()];
  }

  #merge(value: Node, entries: Map<string, MapEntry>): void {
    this.#hasMerged = true;
    for (const source of value.kind === 'list' ? value.items : [value]) {
      if (source.kind !== 'map') this.mistakes.add(source.place, '"<<" takes a map or a list of maps');
      else for (const entry of source.entries) if (!entries.has(entry.key.text)) entries.set(entry.key.text, entry);
    }
  }
}

/** Throws if the text is no valid YAML. With a place instead of a file, every value is said to lie there. */
export function parseYaml(text: string, origin: string | Place): Parsed {
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): Place => {
    if (typeof origin !== 'string') return origin;
    const { line, col } = lineCounter.linePos(offset);
    return { file: origin, line: Math.max(line, 1), column: col };
  };
  // The library's own check for repeated keys takes quadratic time, and its merges would lose the places.
  const options = { schema: 'core', merge: false, uniqueKeys: false, prettyErrors: false, lineCounter };
  const document = parseDocument(text, options);
  const mistakes = new Mistakes();
  const unknownTags = document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
  for (const error of [...document.errors, ...unknownTags]) mistakes.add(placeAt(error.pos[0]), explain(error));
  mistakes.throwIfAny();
  const parsed = new TreeBuilder(placeAt, mistakes).parse(document.contents);
  mistakes.throwIfAny();
  return parsed;
}
