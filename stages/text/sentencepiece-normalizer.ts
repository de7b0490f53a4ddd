/** What SentencePiece does to a line before it cuts it: the model's own character rules, then spaces as "▁". */
import type { Normalization } from './sentencepiece-model.js';

export const SPACE_MARK = '▁';

/**
 * Compiled rules are the size of a trie in 4 bytes, the trie over UTF-8 as a Darts-clone double array, and the
 * replacements, each ended by a zero byte.
 */
class Rules {
  readonly #units: Uint32Array;
  readonly #replacements: Buffer;

  constructor(compiled: Uint8Array) {
    const bytes = Buffer.from(compiled);
    const end = bytes.length > 0 ? 4 + bytes.readUInt32LE() : 0;
    this.#units = new Uint32Array(new Uint8Array(bytes.subarray(4, end)).buffer);
    this.#replacements = bytes.subarray(end);
  }

  /** The longest rule that applies at `start`, and where what it replaces ends. */
  match(text: Buffer, start: number): { replacement: string; end: number } | undefined {
    const units = this.#units;
    if (units.length === 0) return undefined;
    let [value, end] = [0, 0];
    for (let at = start, node = offsetOf(units[0]); at < text.length; at++) {
      node ^= text[at];
      const unit = units[node];
      if ((unit & 0x800000ff) !== text[at]) break;
      node ^= offsetOf(unit);
      if (unit & 0x100) [value, end] = [units[node] & 0x7fffffff, at + 1];
    }
    if (end === 0) return undefined;
    return { replacement: this.#replacements.toString('utf8', value, this.#replacements.indexOf(0, value)), end };
  }
}

function offsetOf(unit: number): number {
  return (unit >>> 10) << ((unit & 0x200) >>> 6);
}

/** `kept` are pieces that no rule touches. */
export function createNormalizer(spec: Normalization, kept: readonly string[]): (line: string) => string {
  const rules = new Rules(spec.rules);
  const longestFirst = kept.map((piece) => Buffer.from(piece)).sort((a, b) => b.length - a.length);
  return (line) => {
    const bytes = Buffer.from(line);
    let text = '';
    let copied = 0;
    for (let at = 0; at < bytes.length; ) {
      const piece = longestFirst.find(
        (each) => each[0] === bytes[at] && each.equals(bytes.subarray(at, at + each.length)),
      );
      // No rule starts in the middle of a character, so those bytes are passed over one by one.
      const rule = piece ? undefined : rules.match(bytes, at);
      if (rule) {
        text += bytes.toString('utf8', copied, at) + rule.replacement;
        copied = rule.end;
      }
      at = rule?.end ?? at + (piece?.length ?? 1);
    }
    text += bytes.toString('utf8', copied);
    if (spec.removesExtraSpaces) text = text.replace(/^ +| +(?= )/g, '');
    const marked = ((line && spec.addsFirstSpace ? ' ' : '') + text).replaceAll(' ', SPACE_MARK);
    let end = marked.length;
    while (spec.removesExtraSpaces && marked[end - 1] === SPACE_MARK) end--;
    return marked.slice(0, end);
  };
}
