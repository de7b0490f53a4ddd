/** Tables in GitHub's Markdown. */
import { type GridColumn, gridOf } from '../grid.js';
import type { Look, Table } from '../model.js';
import { notesOf } from '../notes.js';
import { type Entry, oneLine } from '../wording.js';

/** An underscore within a word, as in `dev_bleu`, means nothing to Markdown and stays as it is. */
function escaped(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>|~&$#@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

function entryText({ text, mark = '', isBest }: Entry): string {
  return (isBest ? `**${escaped(text)}**` : escaped(text)) + escaped(mark);
}

function columnTexts({ kind, title, group, entries }: GridColumn): string[] {
  const head = escaped(group && kind === 'score' ? `${group}: ${title}` : title);
  const texts = [head, ...entries.map(entryText)];
  const width = texts.reduce((most, { length }) => Math.max(most, length), 3);
  const [first, ...rest] = texts.map((text) => (kind === 'label' ? text.padEnd(width) : text.padStart(width)));
  return [first, kind === 'label' ? '-'.repeat(width) : `${'-'.repeat(width - 1)}:`, ...rest];
}

function markdownTable(table: Table, look: Look): string {
  const { labels, metrics } = gridOf(table, look);
  const columns = [...labels, ...metrics.flat()].map(columnTexts);
  const lines = columns[0].map((_, row) => `| ${columns.map((texts) => texts[row]).join(' | ')} |`);
  const notes = notesOf(table).map((note) => `- ${escaped(note)}`);
  return [...lines, '', ...notes].join('\n').trimEnd();
}

export function markdownTables(tables: readonly Table[], look: Look): string {
  return tables.map((table) => markdownTable(table, look)).join('\n\n');
}
