/** Tables for a paper. They need the package booktabs, and no other. */
import { blocksOf, type GridColumn, gridOf, spansOf } from '../grid.js';
import type { Look, Table } from '../model.js';
import { notesOf } from '../notes.js';
import { ACCEPTED, type Entry } from '../wording.js';
import { latexText, printedLength, UNICODE_MACRO } from './latex-text.js';

/** What fits on a page of the standard classes in a small font: characters across, and lines down. */
const PAGE = { width: 80, height: 40 };
const LINES_AROUND_BLOCK = 4;

/** A label that is longer wraps, or it would push the numbers off the page. */
const LONGEST_LABEL = 26;

function longestIn({ title, entries }: GridColumn): number {
  return entries.reduce((most, { text }) => Math.max(most, printedLength(text)), printedLength(title));
}

const wraps = (column: GridColumn): boolean => column.kind === 'label' && longestIn(column) > LONGEST_LABEL;

const wrapped = (latex: string): string =>
  `\\raggedright ${latex.replace(/\/|\\_|\\textgreater\{\}/g, '$&\\allowbreak{}')}`;

function entryText({ text, mark = '', isBest }: Entry, { kind }: GridColumn): string {
  const plain = kind === 'label' ? latexText(text) : latexText(text).replace(/-(?=\d)/g, '$$-$$');
  const shown = isBest ? `\\textbf{${plain}}` : plain;
  // A mark takes no room, so that the digits stay in line.
  return mark === '' ? shown : `${shown}\\rlap{$^{${mark === ACCEPTED ? '\\dagger' : mark}}$}`;
}

const markRoom = ({ entries }: GridColumn): number =>
  entries.reduce((most, { mark = '' }) => Math.max(most, mark.length), 0);

function widthOf(column: GridColumn): number {
  return (wraps(column) ? LONGEST_LABEL : longestIn(column)) + 2 + markRoom(column) / 2;
}

function groupLines(columns: readonly GridColumn[]): string[] {
  if (!columns.some(({ group }) => group)) return [];
  const spans = spansOf(columns);
  const titles = spans.map(({ group = '', count }) => `\\multicolumn{${count}}{c}{${latexText(group)}}`);
  const rules = spans.flatMap(({ group, from, count }) => (group ? `\\cmidrule(lr){${from + 1}-${from + count}}` : []));
  return [`${titles.join(' & ')} \\\\`, rules.join(' ')];
}

function tabular(columns: readonly GridColumn[], rows: readonly number[]): string[] {
  const wrapping = columns.map(wraps);
  const line = (textOf: (column: GridColumn) => string): string =>
    `${columns.map((column, at) => (wrapping[at] ? wrapped(textOf(column)) : textOf(column))).join(' & ')} \\\\`;
  const alignment = columns.map((column, at) => {
    if (column.kind === 'label') return wrapping[at] ? `p{${LONGEST_LABEL / 2}em}` : 'l';
    return markRoom(column) > 1 ? `r@{\\hspace{${(2 + markRoom(column)) / 2}em}}` : 'r';
  });
  const body = [
    '\\toprule',
    ...groupLines(columns),
    line(({ title }) => latexText(title)),
    '\\midrule',
    ...rows.map((row) => line((column) => entryText(column.entries[row], column))),
    '\\bottomrule',
  ];
  return [
    `\\begin{tabular}{${alignment.join('')}}`,
    ...body.map((text) => `  ${text}`),
    '\\end{tabular}\\par\\medskip',
  ];
}

/** A table that is too wide or too long for a page is cut into several. */
function floatsOf(table: Table, look: Look): string[][] {
  const blocks = blocksOf(gridOf(table, look), look.width ?? PAGE.width, widthOf);
  const rows = [...blocks[0][0].entries.keys()];
  const most = PAGE.height - LINES_AROUND_BLOCK;
  const floats: string[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const block of blocks) {
    for (let first = 0; first < rows.length; first += most) {
      const part = rows.slice(first, first + most);
      used += part.length + LINES_AROUND_BLOCK;
      if (used > PAGE.height) {
        floats.push([]);
        used = part.length + LINES_AROUND_BLOCK;
      }
      floats[floats.length - 1].push(...tabular(block, part));
    }
  }
  const notes = notesOf(table).map((note) => `${latexText(note)}\\par`);
  if (notes.length > 0) floats[floats.length - 1].push('{\\footnotesize\\raggedright', ...notes, '}');
  const caption = `Results of ${[...new Set(table.columns.map(({ stage }) => stage))].join(', ')}`;
  return floats.map((content, index) => [
    '\\begin{table}[htbp]',
    ...['\\centering\\small\\setlength{\\tabcolsep}{4pt}', ...content].map((text) => `  ${text}`),
    `  \\caption{${latexText(caption)}${index > 0 ? ', continued' : ''}.}`,
    '\\end{table}',
  ]);
}

export function latexTables(tables: readonly Table[], look: Look): string {
  const floats = tables.flatMap((table) => floatsOf(table, look)).map((lines) => lines.join('\n'));
  const macros = floats.some((text) => text.includes('\\unicodetext')) ? [UNICODE_MACRO] : [];
  return [['% Needs \\usepackage{booktabs}', ...macros].join('\n'), ...floats].join('\n\n');
}
