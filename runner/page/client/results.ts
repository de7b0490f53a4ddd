/** The tables, which a reader can sort, filter and set against another baseline. */
import { latexTables } from '../../table/formats/latex.js';
import { markdownTables } from '../../table/formats/markdown.js';
import { type GridColumn, gridOf, linesOf, spansOf } from '../../table/grid.js';
import { columnName, isFinal, type Table } from '../../table/model.js';
import { notesOf } from '../../table/notes.js';
import { variantWords } from '../../table/variants.js';
import type { Entry } from '../../table/wording.js';
import type { TableViews } from '../model.js';
import { data, unpack } from './data.js';
import { card, download, folded, html, Menu, present, searchBox } from './dom.js';
import { effectsOf, verdictOf } from './effects.js';
import { showCell } from './provenance.js';

/** More would only make the page slow. Sorting and filtering reach the rest. */
const MOST_ROWS = 500;
const collator = new Intl.Collator('en', { numeric: true });

/** Undefined for what is not final, which goes last either way. */
function sortKey({ text, cell }: Entry, { kind }: GridColumn): string | number | undefined {
  if (kind === 'label' || kind === 'count') return Number.isNaN(Number(text)) ? text : Number(text);
  if (!cell || !isFinal(cell.state)) return undefined;
  if (kind === 'score') return cell.mean ?? cell.range?.[1];
  return cell.isBaseline ? 0 : cell.comparison?.difference;
}

function sorted(lines: readonly number[], column: GridColumn, sign: number): number[] {
  const keys = column.entries.map((entry) => sortKey(entry, column));
  return lines.toSorted((one, other) => {
    const [a, b] = [keys[one], keys[other]];
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return sign * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(`${a}`, `${b}`));
  });
}

function cellElement(grid: GridColumn, line: number, table: Table): HTMLElement {
  const { kind, entries, decimals = 4 } = grid;
  const { text, mark, isBest, cell } = entries[line];
  if (!cell)
    return html('td', { class: kind, dir: 'auto' }, text, kind === 'difference' && html('span', { class: 'mark' }));
  // A table with no axis lists its metrics, one a line.
  const column = grid.column ?? table.columns[line];
  const look = [
    isBest && 'best',
    kind === 'score' && cell.state !== 'done' && cell.state,
    kind === 'difference' && cell.comparison && verdictOf(cell.comparison, column.better),
  ];
  const click = (): void => {
    const words = variantWords(table.rows.find(({ cells }) => cells.includes(cell))?.variant ?? {});
    showCell(columnName(column) + (words && ` [${words}]`), cell, decimals);
  };
  const button = html('button', { class: present(look).join(' '), click }, text, html('span', { class: 'mark' }, mark));
  return html('td', { class: kind }, button);
}

class TableCard {
  readonly #body = html('div');
  readonly #against: Menu;
  readonly #filter = searchBox('Filter rows', () => this.draw());
  /** The column is named, not numbered, since another baseline may bring other columns. */
  #order: { column: string; sign: number } | undefined;
  #shown: Table | undefined;

  constructor(readonly views: TableViews) {
    const choices = views.map(({ against }) => variantWords(against) || 'nothing');
    this.#against = new Menu('Against', choices, () => this.draw());
  }

  async element(): Promise<HTMLElement> {
    const { columns, rows } = await this.draw();
    const saver = (title: string, extension: string, format: typeof latexTables): HTMLElement => {
      const click = (): void =>
        download(`${data.title}.${extension}`, 'text/plain', `${format([this.#shown as Table], data.look)}\n`);
      return html('button', { class: 'button', click }, title);
    };
    const controls = [
      this.#against.element,
      rows.length > 8 && this.#filter,
      saver('LaTeX', 'tex', latexTables),
      saver('Markdown', 'md', markdownTables),
    ];
    return card([...new Set(columns.map(({ stage }) => stage))].join(', '), controls, this.#body);
  }

  async draw(): Promise<Table> {
    const chosen = this.#against.index;
    const table = await unpack(this.views[chosen].table);
    if (chosen !== this.#against.index) return table;
    const { labels, metrics } = gridOf(table, data.look);
    const columns = [...labels, ...metrics.flat()];
    const words = folded(this.#filter.value).split(/[\s,]+/);
    const matching = [...columns[0].entries.keys()].filter((line) => {
      const text = folded(labels.map(({ title, entries }) => `${title}=${entries[line].text}`).join(' '));
      return words.every((word) => text.includes(word));
    });
    const sortedBy = columns.find((column) => nameOf(column) === this.#order?.column);
    const order = sortedBy && this.#order ? sorted(matching, sortedBy, this.#order.sign) : matching;

    const across = table.axes.find(({ name }) => name === data.look.columns);
    const lines = linesOf(table, across?.name, across?.labels ?? []);
    const rows = new Set(order.flatMap((line) => lines[line]?.rows.filter((row) => row !== undefined) ?? []));
    this.#shown = rows.size > 0 ? { ...table, rows: [...rows] } : table;

    const body = order.slice(0, MOST_ROWS).map((line) =>
      html(
        'tr',
        {},
        columns.map((column) => cellElement(column, line, table)),
      ),
    );
    const notes = notesOf(table);
    if (body.length < columns[0].entries.length) notes.unshift(`${body.length} of ${columns[0].entries.length} rows.`);
    const scroll = html(
      'div',
      { class: 'scroll' },
      html('table', { class: 'results' }, this.#head(columns), html('tbody', {}, body)),
    );
    const left = this.#body.firstElementChild?.scrollLeft ?? 0;
    const content = [
      scroll,
      html(
        'ul',
        { class: 'notes' },
        notes.map((note) => html('li', {}, note)),
      ),
      effectsOf({ ...table, rows: [...rows] }),
    ];
    this.#body.replaceChildren(...present(content));
    if (left > 0) scroll.scrollLeft = left;
    return table;
  }

  #head(columns: readonly GridColumn[]): HTMLElement {
    const groups = spansOf(columns).map(({ group, count }) => html('th', { colspan: count, class: 'group' }, group));
    const titles = columns.map((column, place) => {
      const name = nameOf(column);
      const sign = this.#order?.column === name ? this.#order.sign : undefined;
      const click = async (): Promise<void> => {
        const bestFirst = column.kind === 'label' || column.column?.better === 'lower' ? 1 : -1;
        this.#order = { column: name, sign: sign === undefined ? bestFirst : -sign };
        await this.draw();
        this.#body.querySelectorAll<HTMLElement>('thead button')[place]?.focus();
      };
      const state = sign && (sign > 0 ? 'ascending' : 'descending');
      const mark = column.kind === 'difference' && html('span', { class: 'mark' });
      return html(
        'th',
        { class: column.kind, scope: 'col', 'aria-sort': state },
        html('button', { click }, column.title, mark),
      );
    });
    return html('thead', {}, columns.some(({ group }) => group) && html('tr', {}, groups), html('tr', {}, titles));
  }
}

function nameOf({ kind, title, group, column }: GridColumn): string {
  return JSON.stringify([kind, title, group, column]);
}

export async function resultCards(): Promise<HTMLElement[]> {
  return Promise.all(data.tables.map((views) => new TableCard(views).element()));
}
