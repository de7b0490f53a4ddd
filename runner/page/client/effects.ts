/** Each variant's difference from its baseline, with its 95% interval: one chart for each metric. */
import { dot, gridX, ruleX, ruleY, text } from '@observablehq/plot';
import type { Variant } from '../../expand/job.js';
import type { Direction } from '../../stage.js';
import { type Comparison, columnName, type Table } from '../../table/model.js';
import { keepAxes, variantWords } from '../../table/variants.js';
import { decimalsFor, intervalWords, pWords, signed, starsOf } from '../../table/wording.js';
import { COLOURS, chart } from './chart.js';
import { html } from './dom.js';

const ROW_HEIGHT = 34;
const MOST_ROWS = 24;

/** Only a significant difference has a colour. */
export function verdictOf(comparison: Comparison, better: Direction | undefined): keyof typeof COLOURS {
  if (starsOf(comparison) === '') return 'neutral';
  if (!better) return 'changed';
  return comparison.difference > 0 === (better === 'higher') ? 'good' : 'bad';
}

/** A word such as `max-margin` speaks for itself, but a number or a switch needs its axis. */
function briefWords(variant: Variant): string {
  const speaks = (label: string): boolean => /^\p{L}.{2}/u.test(label) && !/^(true|false|none|null)$/i.test(label);
  return Object.entries(variant)
    .map(([axis, label]) => (speaks(label) ? label : `${axis}=${label}`))
    .join(', ');
}

function effectChart(table: Table, place: number, most: number): HTMLElement[] {
  const column = table.columns[place];
  const decimals = decimalsFor(table.rows.map(({ cells }) => cells[place]));
  const varying = table.axes.filter(({ labels }) => labels.length > 1).map(({ name }) => name);
  const effects = table.rows
    .flatMap(({ variant, cells }) => {
      const comparison = cells[place]?.comparison;
      return comparison ? { variant, comparison } : [];
    })
    .slice(0, most)
    .map(({ variant, comparison }, row) => {
      const label = briefWords(keepAxes(variant, (axis) => varying.includes(axis)));
      const { difference, test } = comparison;
      const [low, high] = test?.interval ?? [difference, difference];
      const verdict = verdictOf(comparison, column.better);
      const tested = test ? `${intervalWords(test.interval, decimals)}, p ${pWords(test.p)}` : 'not tested';
      const title = `${variantWords(variant)}\n${signed(difference, decimals)} (${tested})`;
      return { row, label, difference, low, high, title, colour: COLOURS[verdict], isFilled: verdict !== 'neutral' };
    });
  if (effects.length === 0) return [];
  const title = `Δ ${columnName(column)}${column.better === 'lower' ? ' (lower is better)' : ''}`;
  const points = { x: 'difference', y: 'row', r: 4, stroke: 'colour', title: 'title' };
  return [
    chart(title, (width) => ({
      height: effects.length * ROW_HEIGHT + 38,
      marginTop: 12,
      marginBottom: 26,
      marginLeft: 12,
      marginRight: 14,
      x: { label: null, nice: true, ticks: 5 },
      y: { type: 'point', axis: null, padding: 0.5 },
      color: { type: 'identity' },
      marks: [
        gridX({ ticks: 5 }),
        ruleX([0], { strokeOpacity: 0.55 }),
        text(effects, {
          y: 'row',
          text: 'label',
          frameAnchor: 'left',
          dy: -13,
          lineWidth: (width - 16) / 11,
          textOverflow: 'ellipsis-middle',
          fill: 'currentColor',
          stroke: 'var(--card, white)',
        }),
        ruleY(effects, { y: 'row', x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 2, title: 'title' }),
        dot(effects, { ...points, filter: ({ isFilled }) => !isFilled, fill: 'var(--card, white)' }),
        dot(effects, { ...points, filter: 'isFilled', fill: 'colour' }),
      ],
    })),
  ];
}

/** The rows are those that the reader has left in the table, in its order. */
export function effectsOf(table: Table, most = MOST_ROWS): HTMLElement | undefined {
  const charts = table.columns.flatMap((_, place) => effectChart(table, place, most));
  if (charts.length === 0) return undefined;
  const count = table.rows.filter(({ cells }) => cells.some((cell) => cell?.comparison)).length;
  const showAll = (): void => view.replaceWith(effectsOf(table, count) as HTMLElement);
  const more = html('button', { class: 'link', click: showAll }, `Show all ${count}`);
  const view = html(
    'div',
    { class: 'effects' },
    html('h4', {}, `Effects against ${variantWords(table.against ?? {})}`),
    html('div', { class: 'charts' }, charts),
    html(
      'p',
      { class: 'soft' },
      'Each line is a 95% interval, and a filled dot has p<0.05. ',
      count > most && [`These are the table's first ${most} differences. `, more],
    ),
  );
  return view;
}
