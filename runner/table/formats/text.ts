/** Tables for a terminal. */
import { eastAsianWidth } from 'get-east-asian-width';
import { blocksOf, type Grid, type GridColumn, gridOf, spansOf } from '../grid.js';
import type { Look, Table } from '../model.js';
import { notesOf } from '../notes.js';
import { oneLine } from '../wording.js';

const GAP = '  ';

/** The cells that a terminal gives to some text: two for most Chinese characters, and none for a combining mark. */
function widthOf(text: string): number {
  if (/^[ -~±]*$/.test(text)) return text.length;
  const spacing = [...text.replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, '')];
  return spacing.reduce((sum, character) => sum + eastAsianWidth(character.codePointAt(0) as number), 0);
}

const widest = (texts: readonly string[]): number => texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
const room = (text: string, width: number): string => ' '.repeat(Math.max(0, width - widthOf(text)));

/** The title and the entries, all of one width. */
function padded({ kind, title, entries }: GridColumn, least = 0): string[] {
  const marks = ['', ...entries.map(({ mark = '' }) => mark)];
  const texts = [title, ...entries.map(({ text }) => text)].map(oneLine);
  const markWidth = widest(marks);
  const width = Math.max(widest(texts), least - markWidth);
  return texts.map((text, at) =>
    kind === 'label' ? text + room(text, width) : room(text, width) + text + marks[at].padEnd(markWidth),
  );
}

export function blockLines(columns: readonly GridColumn[]): string[] {
  const texts = columns.map((column) => padded(column));
  const titles = spansOf(columns).map(({ group = '', from, count }) => {
    const title = oneLine(group);
    const spanned = (): number =>
      widthOf(
        texts
          .slice(from, from + count)
          .map(([head]) => head)
          .join(GAP),
      );
    const lacking = widthOf(title) - spanned();
    if (lacking > 0) texts[from] = padded(columns[from], widthOf(texts[from][0]) + lacking);
    return title + (group && room(title, spanned()).replace(/(?<= ) /g, '-')) + (group ? '' : room('', spanned()));
  });
  const lines = texts[0].map((_, row) => texts.map((column) => column[row]).join(GAP));
  return [...(columns.some(({ group }) => group) ? [titles.join(GAP)] : []), ...lines].map((line) => line.trimEnd());
}

/** A file or a pipe has no width, and gets each row on one line. */
export function gridLines(grid: Grid, width = process.stdout.columns || Number.MAX_SAFE_INTEGER): string[] {
  const blocks = blocksOf(grid, width + GAP.length, (column) => widthOf(padded(column)[0]) + GAP.length);
  return blocks.flatMap((block) => [...blockLines(block), '']);
}

export function textTables(tables: readonly Table[], look: Look): string {
  const texts = tables.map((table) =>
    [...gridLines(gridOf(table, look), look.width), ...notesOf(table, false).map(oneLine)].join('\n'),
  );
  return texts.map((text) => text.trimEnd()).join('\n\n');
}
