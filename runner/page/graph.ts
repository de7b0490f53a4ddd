/** Places the stages for the drawing of the pipeline. */
import dagre from '@dagrejs/dagre';
import type { Job } from '../expand/job.js';
import { graphOf } from '../report/graph.js';
import { NODE, type PageGraph, type Point } from './model.js';

/** With more, the layout is slow and no one could read it, so the stages are only stacked. */
const MOST_STAGES = 150;
const GAP = 26;

const rounded = ({ x = 0, y = 0 }: Partial<Point>): Point => ({ x: Math.round(x), y: Math.round(y) });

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
  graph.setGraph({ nodesep: GAP / 2, ranksep: GAP, edgesep: 8, marginx: 4, marginy: 4 });
  for (const [position, { parents }] of stages.entries()) {
    graph.setNode(`${position}`, { ...NODE });
    for (const parent of parents) graph.setEdge(`${parent}`, `${position}`, {});
  }
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const edges = stages.flatMap(({ name, parents }, position) =>
    parents.map((parent) => ({
      from: stages[parent].name,
      to: name,
      points: graph.edge(`${parent}`, `${position}`).points.map(rounded),
    })),
  );
  return { width, height, nodes: placed((position) => rounded(graph.node(`${position}`))), edges };
}
