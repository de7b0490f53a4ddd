/** The graph of stages, and beside it the jobs of the stage that a reader picks. */
import { groupBy } from '../../groups.js';
import { formatDuration } from '../../units.js';
import { counted } from '../../words.js';
import { NODE, type PageGraph, type PageJob, type Point } from '../model.js';
import { data, secondsOf, variantOf } from './data.js';
import { card, html, plainTable, svg } from './dom.js';
import { showJob, stateBadge } from './provenance.js';

const INSET = 10;
/** With more, each state gets one bar and not each job. */
const MOST_BARS = 24;

const cut = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** Rounds each corner between the middles of its two sides. */
function pathOf([first, ...rest]: readonly Point[]): string {
  const bends = rest.map(({ x, y }, at) => {
    const next = rest[at + 1];
    return next ? `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}` : `L${x},${y}`;
  });
  return `M${first.x},${first.y}${bends.join('')}`;
}

function stateBars(jobs: readonly PageJob[]): SVGElement[] {
  const groups = jobs.length > MOST_BARS ? [...groupBy(jobs, ({ state }) => state).values()] : jobs.map((job) => [job]);
  const step = (NODE.width - 2 * INSET + 2) / jobs.length;
  let before = 0;
  return groups.map(({ 0: { state }, length }) => {
    const x = INSET + step * before;
    before += length;
    const width = Math.max(step * length - 2, 2);
    return svg('rect', { class: state, fill: 'currentColor', x, y: NODE.height - 13, width, height: 5, rx: 1.5 });
  });
}

function nodeOf(
  { stage, uses, x, y }: PageGraph['nodes'][number],
  jobs: readonly PageJob[],
  pick: () => void,
): SVGElement {
  const states = [...groupBy(jobs, ({ state }) => state)].map(([state, { length }]) => `${length} ${state}`).join(', ');
  const time = jobs.some(({ result }) => result) ? formatDuration(secondsOf(jobs)) : '';
  const right = { class: 'soft', x: NODE.width - INSET, 'text-anchor': 'end' };
  return svg(
    'g',
    {
      class: 'node',
      transform: `translate(${x - NODE.width / 2} ${y - NODE.height / 2})`,
      role: 'button',
      tabindex: 0,
      click: pick,
      keydown: (event) => (event as KeyboardEvent).key === 'Enter' && pick(),
    },
    svg('title', {}, `${stage}: ${states}`),
    svg('rect', { class: 'box', ...NODE, rx: 7 }),
    svg('text', { x: INSET, y: 20, 'font-weight': 600 }, cut(stage, jobs.length > 1 ? 15 : 18)),
    svg('text', { ...right, y: 20 }, jobs.length > 1 ? `×${jobs.length}` : ''),
    svg('text', { class: 'soft', x: INSET, y: 36 }, cut(uses, 17)),
    svg('text', { ...right, y: 36 }, time),
    stateBars(jobs),
  );
}

function jobList(stage: string, positions: readonly number[]): HTMLElement {
  const rows = positions.map((position) => {
    const { state, result } = data.jobs[position];
    const name = html('button', { class: 'link', click: () => showJob(position) }, variantOf(position));
    return [name, stateBadge(state), result ? formatDuration(result.seconds) : ''];
  });
  return card(`${stage}: ${counted(rows.length, 'job')}`, [], plainTable(['Job', 'State', 'Time'], rows));
}

export async function pipelineCards(): Promise<HTMLElement[]> {
  const { width, height, nodes, edges } = data.graph;
  const positions = groupBy(data.jobs.keys(), (position) => data.jobs[position].stage);
  const jobsOf = (stage: string): PageJob[] => positions.get(stage)?.map((position) => data.jobs[position]) ?? [];
  const side = html('div');
  const pick = (stage: string): void => {
    for (const [at, node] of nodes.entries()) boxes[at].classList.toggle('chosen', node.stage === stage);
    for (const [at, { from, to }] of edges.entries()) arrows[at].classList.toggle('chosen', [from, to].includes(stage));
    side.replaceChildren(jobList(stage, positions.get(stage) ?? []));
  };
  const boxes = nodes.map((node) => nodeOf(node, jobsOf(node.stage), () => pick(node.stage)));
  const arrows = edges.map(({ points }) =>
    svg('path', { class: 'edge', d: pathOf(points), 'marker-end': 'url(#arrow)' }),
  );
  const head = svg(
    'marker',
    {
      id: 'arrow',
      viewBox: '0 0 6 6',
      refX: 6,
      refY: 3,
      markerWidth: 6,
      markerHeight: 6,
      markerUnits: 'userSpaceOnUse',
      orient: 'auto',
    },
    svg('path', { d: 'M0,0L6,3L0,6z', fill: 'var(--soft)' }),
  );
  const style = `width:100%;max-width:${width}px;min-width:${Math.round(width * 0.65)}px`;
  const drawing = svg('svg', { viewBox: `0 0 ${width} ${height}`, style }, head, arrows, boxes);
  // It opens at the first sign of trouble, or else at the stage that took longest.
  const seconds = nodes.map(({ stage }) => secondsOf(jobsOf(stage)));
  const slowest = nodes[seconds.indexOf(seconds.reduce((most, own) => Math.max(most, own)))];
  pick((data.jobs.find(({ state }) => state !== 'done') ?? slowest).stage);
  return [html('div', { class: 'pipeline' }, html('div', { class: 'card drawing' }, drawing), side)];
}
