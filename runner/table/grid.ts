/** Lays a table out as columns of text, for the formats that people read. */
import type { Variant } from '../expand/job.js';
import { type Cell, type Column, columnName, type Look, type Row, type Table } from './model.js';
import { keepAxes, variantFinder } from './variants.js';
import { decimalsFor, differenceEntry, type Entry, scoreEntry } from './wording.js';

export interface GridColumn {
  readonly kind: 'label' | 'count' | 'score' | 'difference';
  readonly title: string;
  /** With `--columns`, the title that it shares with its neighbours. */
  readonly group?: string;
  readonly entries: readonly Entry[];
  /** The metric that it shows. */
  readonly column?: Column;
  readonly decimals?: number;
}

export interface Grid {
  /** Say which row is which. */
  readonly labels: readonly GridColumn[];
  /** Each is a metric with its difference, which stay together. */
  readonly metrics: readonly (readonly GridColumn[])[];
}

/** One line of a table whose axis `columns` has been turned sideways: a row for each of that axis's labels. */
export interface Line {
  readonly variant: Variant;
  readonly rows: readonly (Row | undefined)[];
}

/** A row that lacks the axis holds for each of its values, and so stands under each. */
export function linesOf({ rows }: Table, axis: string | undefined, labels: readonly string[]): Line[] {
  if (axis === undefined) return rows.map((row) => ({ variant: row.variant, rows: [row] }));
  const find = variantFinder(rows);
  const variants = rows.map(({ variant }) => keepAxes(variant, (name) => name !== axis));
  return [...new Map(variants.map((variant) => [JSON.stringify(variant), variant])).values()].map((variant) => ({
    variant,
    rows: labels.map((label) => find({ ...variant, [axis]: label })),
  }));
}

function countEntry(cells: readonly (Cell | null | undefined)[]): Entry {
  const counts = cells.flatMap((cell) => {
    if (!cell) return [];
    return cell.n === cell.runs.length ? `${cell.n}` : `${cell.n}/${cell.runs.length}`;
  });
  return { text: [...new Set(counts)].join(', ') };
}

const titleOf = (column: Column): string => columnName(column) + (column.better === 'lower' ? ' ↓' : '');

/** With no axis there is one variant, and its metrics read better as a list. */
function listOf({ columns, rows: [{ cells }], replicates }: Table, { digits }: Look): Grid {
  const names: GridColumn = { kind: 'label', title: 'metric', entries: columns.map((own) => ({ text: titleOf(own) })) };
  const counts: GridColumn = { kind: 'count', title: 'n', entries: cells.map((cell) => countEntry([cell])) };
  const entries = cells.map((cell) => scoreEntry(cell, digits ?? decimalsFor([cell])));
  return {
    labels: replicates.length > 0 ? [names, counts] : [names],
    metrics: [[{ kind: 'score', title: 'value', entries }]],
  };
}

export function gridOf(table: Table, look: Look): Grid {
  if (table.axes.length === 0) return listOf(table, look);
  const across = table.axes.find(({ name }) => name === look.columns);
  const lines = linesOf(table, across?.name, across?.labels ?? []);
  const labels = table.axes
    .filter((axis) => axis !== across)
    .map(({ name }): GridColumn => {
      return { kind: 'label', title: name, entries: lines.map(({ variant }) => ({ text: variant[name] ?? '-' })) };
    });
  if (table.replicates.length > 0) {
    const entries = lines.map(({ rows }) => countEntry(rows.flatMap((row) => row?.cells ?? [])));
    labels.push({ kind: 'count', title: 'n', entries });
  }
  const groups = across?.labels.map((label) => `${across.name}=${label}`) ?? [undefined];
  const metrics = groups.flatMap((group, side) =>
    table.columns.map((column, place): GridColumn[] => {
      const decimals = look.digits ?? decimalsFor(table.rows.map(({ cells }) => cells[place]));
      const cells = lines.map(({ rows }) => rows[side]?.cells[place]);
      const shared = { group, column, decimals };
      const [scores, differences] = [scoreEntry, differenceEntry].map((word) =>
        cells.map((cell) => word(cell, decimals)),
      );
      const score: GridColumn = { kind: 'score', title: titleOf(column), entries: scores, ...shared };
      return cells.some((cell) => cell?.comparison)
        ? [score, { kind: 'difference', title: 'Δ', entries: differences, ...shared }]
        : [score];
    }),
  );
  return { labels, metrics };
}

/** Cuts a grid that is too wide into blocks, each of which repeats the labels. */
export function blocksOf(
  { labels, metrics }: Grid,
  width: number,
  widthOf: (column: GridColumn) => number,
): GridColumn[][] {
  const total = (columns: readonly GridColumn[]): number => columns.reduce((sum, own) => sum + widthOf(own), 0);
  const blocks: GridColumn[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const metric of metrics) {
    if (used + total(metric) > width) {
      blocks.push([...labels]);
      used = total(labels);
    }
    blocks[blocks.length - 1].push(...metric);
    used += total(metric);
  }
  return blocks;
}

/** The runs of neighbours with the same group. */
export function spansOf(columns: readonly GridColumn[]): { group?: string; from: number; count: number }[] {
  const spans: { group?: string; from: number; count: number }[] = [];
  for (const [from, { group }] of columns.entries()) {
    const last = spans.at(-1);
    if (last && last.group === group) last.count++;
    else spans.push({ group, from, count: 1 });
  }
  return spans;
}
