/** All tables as one tidy CSV: a line for each variant and metric. */
import { stringify } from 'csv-stringify/sync';
import { variantLabel } from '../../expand/job.js';
import { linesOf } from '../grid.js';
import { type Cell, columnName, type Look, type Table } from '../model.js';
import { FIELDS, summaryOf } from './json.js';

function fieldsOf(cell: Cell | null | undefined): (string | number | null)[] {
  const summary = cell && summaryOf(cell);
  return FIELDS.map((field) => {
    const value = summary?.[field] ?? null;
    return value !== null && typeof value === 'object' ? variantLabel(value) : value || (value === 0 ? 0 : null);
  });
}

/** A negative number is no formula, and an apostrophe before it would only spoil it for R or pandas. */
function labelField(label: string | undefined): string | number | null {
  return label !== undefined && String(Number(label)) === label && Number.isFinite(Number(label))
    ? Number(label)
    : (label ?? null);
}

export function csvTables(tables: readonly Table[], { columns: across }: Look): string {
  const all = tables.flatMap(({ axes }) => axes);
  const axes = [...new Set(all.map(({ name }) => name))].filter((name) => name !== across);
  const labels = [...new Set(all.flatMap(({ name, labels }) => (name === across ? labels : [])))];
  const fields =
    across === undefined ? FIELDS : labels.flatMap((label) => FIELDS.map((field) => `${across}=${label} ${field}`));
  const own: string[] = ['metric', ...fields];
  const header = [...axes.map((axis) => (own.includes(axis) ? `axis.${axis}` : axis)), ...own];
  const records = tables.flatMap((table) =>
    linesOf(table, across, labels).flatMap(({ variant, rows }) =>
      table.columns.flatMap((column, place) => {
        const cells = rows.map((row) => row?.cells[place]);
        if (!cells.some((cell) => cell)) return [];
        return [[...axes.map((axis) => labelField(variant[axis])), columnName(column), ...cells.flatMap(fieldsOf)]];
      }),
    ),
  );
  // Quoted, so that text stays in its cell where a spreadsheet splits at semicolons. The mark tells Excel of UTF-8.
  return stringify([header, ...records], { escape_formulas: true, quoted_string: true, bom: true, eof: false });
}
