/** Places the stages for the drawing of the pipeline. */
import dagre from '@dagrejs/dagre';
import type { Job } from '../expand/job.js';
import { graphOf } from '../report/graph.js';
import { NODE, type PageGraph, type Point } from './model.js';

/** With more, the layout is slow and no one could read it, so the stages are only stacked. */
const MOST_STAGES = 150;
const GAP = 30;

const rounded = ({ x = 0, y = 0 }: Partial<Point>): Point => ({ x: Math.round(x), y: Math.round(y) });

/** An edge leaves by the bottom and enters by the top. At a side it could pass behind a neighbour, and seem to be its. */
function routed(from: Point, points: readonly Point[], to: Point): Point[] {
  const bends = points.slice(1, -1).map(rounded);
  const reach = NODE.width / 2 - 16;
  const end = (node: Point, { x }: Point, side: number): Point =>
    rounded({ x: Math.min(Math.max(x, node.x - reach), node.x + reach), y: node.y + (side * NODE.height) / 2 });
  return [end(from, bends[0], 1), ...bends, end(to, bends[bends.length - 1], -1)];
}

export function pageGraph(jobs: readonly Job[]): PageGraph {
  const stages = graphOf(jobs, 'stages');
  const placed = (placeOf: (position: number) => Point): PageGraph['nodes'] =>
    stages.map(({ name, note }, position) => ({ stage: name, uses: note.split(',')[0], ...placeOf(position) }));
  if (stages.length > MOST_STAGES) {
    const step = NODE.height + GAP / 2;
    const nodes = placed((position) => ({ x: NODE.width / 2 + 2, y: step * (position + 0.5) }));
    return { width: NODE.width + 4, height: step * stages.length, nodes, edges: [] };
  }
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ nodesep: GAP / 3, ranksep: GAP, edgesep: 4, marginx: 4, marginy: 4 });
  for (const [position, { parents }] of stages.entries()) {
    graph.setNode(`${position}`, { ...NODE });
    for (const parent of parents) graph.setEdge(`${parent}`, `${position}`, {});
  }
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const nodes = placed((position) => rounded(graph.node(`${position}`)));
  const edges = stages.flatMap(({ name, parents }, position) =>
    parents.map((parent) => ({
      from: stages[parent].name,
      to: name,
      points: routed(nodes[parent], graph.edge(`${parent}`, `${position}`).points, nodes[position]),
    })),
  );
  return { width, height, nodes, edges };
}
