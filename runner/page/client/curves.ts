/** Curves, such as those of training: a chart for each field, a line for each job, and a colour for each variant. */
import { dot, line, type PlotOptions, pointer, tip } from '@observablehq/plot';
import { keepAxes, variantWords } from '../../table/variants.js';
import type { Curve, CurveSet } from '../model.js';
import { COLOURS, chart } from './chart.js';
import { data, unpack, variantOf } from './data.js';
import { card, html, Menu } from './dom.js';

const PALETTE = ['#3f74e0', '#dd5a1f', '#12936a', '#b45fd1', '#c99a06', '#1aa7c0', '#e0558c', '#8a6d4f'];

const groupOf = (job: number): string =>
  variantWords(keepAxes(data.jobs[job].variant, (axis) => !data.replicates.includes(axis)));

function curveOptions(
  curves: readonly Curve[],
  x: string,
  field: string,
  colours: ReadonlyMap<string, string>,
): PlotOptions {
  const points = curves.flatMap(({ job, points }) => {
    const colour = colours.get(groupOf(job));
    return points.filter((point) => field in point).map((point) => ({ job, x: point[x], y: point[field], colour }));
  });
  const [coloured, rest] = [points.filter(({ colour }) => colour), points.filter(({ colour }) => !colour)];
  const values = Float64Array.from(points, ({ y }) => y).sort();
  // A perplexity starts so high that all the rest would lie flat.
  const isLog = values[0] > 0 && values[values.length - 1] > 20 * values[values.length >> 1];
  const isOneMoment = points.every((point) => point.x === points[0].x);
  const place = { x: 'x', y: 'y' };
  const title = (point: (typeof points)[number]): string =>
    `${variantOf(point.job)}\n${x} ${point.x}: ${Number(point.y.toPrecision(5))}`;
  return {
    height: 230,
    marginLeft: 46,
    marginTop: isLog ? 22 : 12,
    marginBottom: 34,
    x: { label: x, labelArrow: 'none', ticks: 5, zero: isOneMoment, nice: isOneMoment },
    y: {
      label: isLog ? 'log scale' : null,
      labelArrow: 'none',
      grid: true,
      nice: !isLog,
      type: isLog ? 'log' : 'linear',
    },
    color: { type: 'identity' },
    marks: [
      line(rest, { ...place, z: 'job', stroke: COLOURS.neutral, strokeOpacity: 0.3, strokeWidth: 1 }),
      line(coloured, { ...place, z: 'job', stroke: 'colour', strokeWidth: 1.6 }),
      // A curve may have only one point.
      points.length <= 12 * curves.length ? dot(coloured, { ...place, fill: 'colour', r: 2 }) : null,
      tip(points, pointer({ ...place, title })),
    ],
  };
}

async function curveCard({ stage, metric, x, fields, isThinned, curves: packed }: CurveSet): Promise<HTMLElement> {
  const curves = await unpack(packed);
  const groups = [...new Set(curves.map(({ job }) => groupOf(job)))];
  const isCrowded = groups.length > PALETTE.length;
  const body = html('div');
  const draw = (): void => {
    const shown = isCrowded ? [groups[menu.index]] : groups;
    const colours = new Map(shown.map((group, at) => [group, PALETTE[at]]));
    const keys = [...colours].map(([group, colour]) =>
      html('span', {}, html('i', { style: `background:${colour}` }), group),
    );
    const charts = fields.map((field) => chart(field, () => curveOptions(curves, x, field, colours)));
    body.replaceChildren(
      html('div', { class: 'legend' }, groups.length > 1 && keys),
      html('div', { class: 'charts' }, charts),
    );
  };
  const menu = new Menu('Highlight', isCrowded ? groups : [], draw);
  draw();
  const notes = [
    curves.length > groups.length ? `One line for each ${data.replicates.join(' and ')}. ` : '',
    isThinned ? 'Long curves show only some of their points, evenly spaced.' : '',
  ].join('');
  return card(`${stage}.${metric}`, [menu.element], body, notes !== '' && html('p', { class: 'soft' }, notes));
}

export async function curveCards(): Promise<HTMLElement[]> {
  return Promise.all(data.curves.map(curveCard));
}
