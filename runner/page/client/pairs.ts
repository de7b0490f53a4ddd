/** Two systems' sentences, opened, and the drawing of one pair of them. */

import { markedPair, type Piece } from '../../diff/words.js';
import { literally } from '../../patterns.js';
import type { PageSystem } from '../model.js';
import { unpack, unpackText } from './data.js';
import { type Child, html } from './dom.js';

export interface OpenSystem {
  readonly output: readonly string[];
  readonly context: readonly (readonly [title: string, lines: readonly string[]])[];
  readonly scores: Readonly<Record<string, readonly number[]>>;
}

export async function openSystem({ output, context, scores }: PageSystem): Promise<OpenSystem> {
  const texts = Object.entries(context).map(async ([title, text]) => [title, await unpackText(text)] as const);
  const all = await Promise.all([unpackText(output), Promise.all(texts), unpack(scores)]);
  return { output: all[0], context: all[1], scores: all[2] };
}

const scoreText = (score: number | undefined): string =>
  typeof score === 'number' ? `${Number(score.toPrecision(3))}` : '';

function lineOf(title: string, content: readonly Child[]): HTMLElement {
  const text = html('div', { class: 'text', dir: 'auto' }, content);
  return html('div', { class: 'line' }, html('span', { class: 'soft' }, title), text);
}

const marked = (pieces: readonly Piece[], tag: 'del' | 'ins'): Child[] =>
  pieces.map(({ text, isChanged }) => (isChanged ? html(tag, {}, text) : text));

/** `verdict` is the class of the change in score. */
export function pairElement(a: OpenSystem, b: OpenSystem, row: number, metric: string, verdict?: string): HTMLElement {
  const scores = (a === b ? [b] : [a, b]).map(({ scores }) => scoreText(scores[metric]?.[row]));
  const change = metric !== undefined && html('span', { class: verdict }, `${metric} ${scores.join(' → ')}`);
  const [first, second] = markedPair(a.output[row], b.output[row]);
  const outputs =
    a === b
      ? [lineOf('output', [b.output[row]])]
      : [lineOf('A', marked(first, 'del')), lineOf('B', marked(second, 'ins'))];
  return html(
    'div',
    { class: 'pair' },
    html('div', { class: 'head soft' }, `Line ${row + 1} · `, change),
    html(
      'section',
      {},
      b.context.map(([title, lines]) => lineOf(title, [lines[row]])),
    ),
    html('section', {}, outputs),
  );
}

/** Marks what was searched for, across the marks of the differences. */
export function highlight(root: HTMLElement, query: string): void {
  const ranges: Range[] = [];
  const pattern = new RegExp(literally(query), 'giu');
  for (const element of query === '' ? [] : Array.from(root.querySelectorAll('.text'))) {
    const nodes = Array.from(element.childNodes, (node) => (node.firstChild ?? node) as Text);
    const placeOf = (offset: number): [Text, number] => {
      let [at, left] = [0, offset];
      while (left > nodes[at].length) left -= nodes[at++].length;
      return [nodes[at], left];
    };
    for (const { index, 0: found } of (element.textContent ?? '').matchAll(pattern)) {
      const range = new Range();
      range.setStart(...placeOf(index));
      range.setEnd(...placeOf(index + found.length));
      ranges.push(range);
    }
  }
  // An older browser lacks this, and only filters.
  CSS.highlights?.set('found', new Highlight(...ranges));
}
