/** Matrices of counts, such as which pronoun came out as which. */
import { cell, type PlotOptions, text } from '@observablehq/plot';
import type { Matrix } from '../../stage.js';
import type { MatrixSet } from '../model.js';
import { COLOURS, chart } from './chart.js';
import { data, unpack, variantOf } from './data.js';
import { card, html, Menu } from './dom.js';

function matrixOptions({ rows, columns, counts }: Matrix, width: number): PlotOptions {
  const cells = counts.flatMap((own, y) => {
    const total = own.reduce((sum, count) => sum + count, 0);
    return own.flatMap((count, x) => {
      const share = count / total;
      const title = `${rows.labels[y]} → ${columns.labels[x]}: ${count} of ${total} (${(100 * share).toFixed(1)}%)`;
      const colour = rows.labels[y] === columns.labels[x] ? COLOURS.changed : COLOURS.bad;
      // The root lets a rare mistake be seen beside a full diagonal.
      return count === 0 ? [] : { x, y, count, title, colour, opacity: 0.06 + 0.6 * Math.sqrt(share) };
    });
  });
  const longest = (texts: readonly string[]): number => texts.reduce((most, { length }) => Math.max(most, length), 0);
  const [marginLeft, marginTop] = [rows, columns].map(({ labels }) => 34 + 6 * Math.min(longest(labels), 24));
  const least = Math.max(26, 8 + 7 * longest(cells.map(({ count }) => `${count}`)));
  const size = Math.min(Math.max((width - marginLeft - 30) / columns.labels.length, least), 56);
  const axis = ({ title, labels }: Matrix['rows']): PlotOptions['x'] => ({
    label: title,
    domain: [...labels.keys()],
    tickFormat: (at: number) => labels[at],
    tickSize: 0,
    padding: 0.05,
    grid: true,
  });
  return {
    width: marginLeft + size * columns.labels.length + 30,
    height: marginTop + 26 * rows.labels.length + 6,
    marginLeft,
    marginTop,
    marginRight: 30,
    marginBottom: 6,
    x: { ...axis(columns), axis: 'top', tickRotate: -45 },
    y: axis(rows),
    color: { type: 'identity' },
    opacity: { type: 'identity' },
    marks: [
      cell(cells, { x: 'x', y: 'y', fill: 'var(--card, white)' }),
      cell(cells, { x: 'x', y: 'y', fill: 'colour', fillOpacity: 'opacity', rx: 2, title: 'title' }),
      text(cells, { x: 'x', y: 'y', text: ({ count }) => `${count}`, title: 'title' }),
    ],
  };
}

async function matrixCard({ stage, jobs }: MatrixSet): Promise<HTMLElement> {
  const body = html('div');
  const draw = async (): Promise<void> => {
    const chosen = menu.index;
    const matrices = await unpack(jobs[chosen].matrices);
    if (chosen !== menu.index) return;
    body.replaceChildren(...matrices.map((own) => chart(own.title, (width) => matrixOptions(own, width), 'matrix')));
  };
  const menu = new Menu(
    'Variant',
    jobs.map(({ job }) => variantOf(job)),
    draw,
  );
  await draw();
  return card(stage, [menu.element], body, html('p', { class: 'soft' }, "A cell's shade shows its share of the row."));
}

export async function matrixCards(): Promise<HTMLElement[]> {
  return Promise.all(data.matrices.map(matrixCard));
}
