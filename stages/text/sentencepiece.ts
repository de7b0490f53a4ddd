/**
 * Cuts text as SentencePiece (Kudo and Richardson, 2018) does, piece for piece. Its makers publish no JavaScript
 * library, and Hugging Face's neither reads its models nor applies their character rules.
 */
import TinyQueue from 'tinyqueue';
import { NORMAL, type Piece, type SentencePieceModel, USER_DEFINED } from './sentencepiece-model.js';
import { createNormalizer } from './sentencepiece-normalizer.js';

/** Cuts normalized text. A character that no piece holds is given on its own. */
type Cutter = (text: string) => string[];

const UNKNOWN_PENALTY = 10;
/** Past this, float32 is too coarse for a sum of scores, and the sums start again from zero. */
const GREATEST_SUM = 100_000;

interface TrieNode {
  next?: Map<number, TrieNode>;
  /** If a piece ends here. */
  score?: number;
}

function widthAt(text: string, at: number): number {
  return (text.codePointAt(at) as number) > 0xffff ? 2 : 1;
}

/** The cut with the greatest sum of scores (Kudo, 2018). The sums are in float32, whose rounding decides near ties. */
function unigramCutter(pieces: readonly Piece[]): Cutter {
  const root: TrieNode = {};
  let [least, longest] = [Infinity, 2];
  for (const { text, score, type } of pieces) {
    let node = root;
    for (let i = 0; i < text.length; i++) {
      node.next ??= new Map();
      if (!node.next.has(text.charCodeAt(i))) node.next.set(text.charCodeAt(i), {});
      node = node.next.get(text.charCodeAt(i)) as TrieNode;
    }
    node.score = type === NORMAL ? score : Math.fround(0.1 * (Buffer.byteLength(text) - 1));
    if (type === NORMAL) least = Math.min(least, score);
    longest = Math.max(longest, text.length);
  }
  const unknownScore = Math.fround(least - UNKNOWN_PENALTY);

  return (text) => {
    // For the best cut of the text up to each place: its sum, and where its last piece starts.
    const sums = new Array<number>(text.length + 1).fill(-Infinity);
    const starts = new Array<number>(text.length + 1).fill(0);
    const offer = (start: number, end: number, score: number): void => {
      const sum = Math.fround(sums[start] + score);
      if (sum <= sums[end]) return;
      sums[end] = sum;
      starts[end] = start;
    };
    sums[0] = 0;
    for (let start = 0; start < text.length; start += widthAt(text, start)) {
      const before = sums[start];
      if (Math.abs(before) > GREATEST_SUM)
        for (let i = start; i <= Math.min(start + longest, text.length); i++) sums[i] = Math.fround(sums[i] - before);
      const characterEnd = start + widthAt(text, start);
      let isKnown = false;
      let node: TrieNode | undefined = root;
      for (let end = start + 1; node && end <= text.length; end++) {
        node = node.next?.get(text.charCodeAt(end - 1));
        if (node?.score === undefined) continue;
        offer(start, end, node.score);
        isKnown ||= end === characterEnd;
      }
      if (!isKnown) offer(start, characterEnd, unknownScore);
    }
    const cut: string[] = [];
    for (let end = text.length; end > 0; end = starts[end]) cut.push(text.slice(starts[end], end));
    return cut.reverse();
  };
}

interface Part {
  text: string;
  readonly place: number;
  before?: Part;
  after?: Part;
}

/** Joins the neighbours that make the piece of the greatest score, the leftmost first, until none make a piece. */
function bpeCutter(pieces: readonly Piece[], kept: readonly string[]): Cutter {
  const scores = new Map(pieces.map(({ text, score }) => [text, score]));
  const longestFirst = kept.toSorted((a, b) => b.length - a.length);
  return (text) => {
    const merges = new TinyQueue<{ left: Part; joined: string; score: number }>(
      [],
      (a, b) => b.score - a.score || a.left.place - b.left.place,
    );
    const propose = (left: Part | undefined): void => {
      if (!left?.after || kept.includes(left.text) || kept.includes(left.after.text)) return;
      const joined = left.text + left.after.text;
      const score = scores.get(joined);
      if (score !== undefined) merges.push({ left, joined, score });
    };
    const link = (left: Part | undefined, right: Part | undefined): void => {
      if (left) left.after = right;
      if (right) right.before = left;
      propose(left);
    };
    const parts: Part[] = [];
    for (let place = 0; place < text.length; place += parts[parts.length - 1].text.length) {
      const own = longestFirst.find((piece) => text.startsWith(piece, place));
      parts.push({ text: own ?? text.slice(place, place + widthAt(text, place)), place });
      link(parts.at(-2), parts.at(-1));
    }
    for (let merge = merges.pop(); merge; merge = merges.pop()) {
      const { left, joined } = merge;
      const right = left.after;
      if (!left.text || !right || left.text + right.text !== joined) continue;
      [left.text, right.text] = [joined, ''];
      link(left, right.after);
      propose(left.before);
    }
    return parts.map((part) => part.text).filter(Boolean);
  };
}

function bytePiece(byte: number): string {
  return `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;
}

export function createEncoder(model: SentencePieceModel): (line: string) => string[] {
  const pieces = model.pieces.filter(({ type }) => type === NORMAL || type === USER_DEFINED);
  const known = new Set(pieces.map(({ text }) => text));
  const kept = pieces.filter(({ type, text }) => type === USER_DEFINED && text).map(({ text }) => text);
  const normalize = createNormalizer(model.normalization, kept);
  const cut = model.algorithm === 'bpe' ? bpeCutter(pieces, kept) : unigramCutter(pieces);
  return (line) => {
    const result: string[] = [];
    let followsUnknown = false;
    for (const piece of cut(normalize(line))) {
      const isUnknown = !known.has(piece);
      if (isUnknown && model.hasByteFallback) result.push(...Array.from(Buffer.from(piece), bytePiece));
      else if (isUnknown && followsUnknown) result[result.length - 1] += piece;
      else result.push(piece);
      followsUnknown = isUnknown;
    }
    return result;
  };
}

/** The text that each piece stands for. A character that is spelt in bytes goes to the last of them. */
export function spell(pieces: readonly string[]): string[] {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const isByte = (piece = ''): boolean => /^<0x[0-9A-F]{2}>$/.test(piece);
  return pieces.map((piece, i) => {
    const text = isByte(piece)
      ? decoder.decode(Uint8Array.of(Number(piece.slice(1, -1))), { stream: isByte(pieces[i + 1]) })
      : piece;
    // A translation is one line, whatever bytes the model draws.
    return text.replace(/[▁\r\n]/g, ' ');
  });
}
