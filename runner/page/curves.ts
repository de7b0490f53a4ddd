/** Finds the curves among jobs' metrics: lists of points, such as `[{step: 10, loss: 3.4}, {step: 20, loss: 2.9}]`. */
import { groupBy } from '../groups.js';
import type { Json } from '../stage.js';
import type { Standings } from '../table/standing.js';
import type { Curve, CurveSet } from './model.js';
import type { Packer } from './packer.js';

/** Tried in this order for the horizontal axis, and after them a point's first field. */
const CLOCKS = ['step', 'steps', 'update', 'iteration', 'epoch'];
/** What a browser draws at ease in one chart, and the least and most to keep of one curve. */
const POINTS = { chart: 20_000, least: 50, most: 1000 };

type Points = Curve['points'];

function curveIn(value: Json): { x: string; points: Points } | undefined {
  if (!Array.isArray(value) || !value.every((point) => point?.constructor === Object)) return undefined;
  const points: Points = value.map((point) =>
    Object.fromEntries(Object.entries<number>(point).filter(([, field]) => typeof field === 'number')),
  );
  const fields = Object.keys(points[0] ?? {});
  const x = CLOCKS.find((name) => fields.includes(name)) ?? Object.keys(value[0] ?? {})[0];
  const isRising = points.every((point, at) => point[x] >= points[Math.max(0, at - 1)][x]);
  return isRising && points.some((point) => Object.keys(point).length > 1) ? { x, points } : undefined;
}

/** Each field is thinned on its own, so that one that is seldom measured, such as a dev score, is not lost. */
function thinned(points: Points, x: string, fields: readonly string[], most: number): Points {
  if (points.length <= most) return points;
  const kept = fields.flatMap((field) => {
    const own = points.filter((point) => field in point);
    const stride = Math.ceil(own.length / most);
    return own
      .filter((_, at) => at % stride === 0 || at === own.length - 1)
      .map((point) => ({ [x]: point[x], [field]: point[field] }));
  });
  return kept.sort((a, b) => a[x] - b[x]);
}

export function curveSets(standings: Standings, packer: Packer): CurveSet[] {
  const found = [...standings].flatMap(([{ stage }, { index, result }]) =>
    Object.entries(result?.metrics ?? {}).flatMap(([metric, value]) => {
      const curve = curveIn(value);
      return curve ? { stage: stage.name, metric, job: index, ...curve } : [];
    }),
  );
  return [...groupBy(found, ({ stage, metric, x }) => JSON.stringify([stage, metric, x])).values()].map((own) => {
    const [{ stage, metric, x }] = own;
    const names = new Set(own.flatMap(({ points }) => points.flatMap(Object.keys)));
    const fields = [...names].filter((name) => name !== x && !CLOCKS.includes(name));
    const most = Math.min(Math.max(Math.floor(POINTS.chart / own.length), POINTS.least), POINTS.most);
    const curves = own.map(({ job, points }) => ({ job, points: thinned(points, x, fields, most) }));
    const isThinned = own.some(({ points }) => points.length > most);
    return { stage, metric, x, fields, isThinned, curves: packer.pack(curves) };
  });
}
