/** The graph of stages, or of jobs, as text, Mermaid or DOT. */
import { type Job, nameOf } from '../expand/job.js';
import { groupBy } from '../groups.js';
import { counted } from '../words.js';
import { columns } from './text.js';

export interface GraphNode {
  readonly name: string;
  readonly note: string;
  /** Positions in the list, all before this node's own. */
  readonly parents: readonly number[];
}

export function graphOf(jobs: readonly Job[], unit: 'stages' | 'jobs'): GraphNode[] {
  const nameFor = (job: Job): string => (unit === 'jobs' ? nameOf(job) : job.stage.name);
  const groups = groupBy(jobs, nameFor);
  const positions = new Map([...groups.keys()].map((name, position) => [name, position]));
  return [...groups].map(([name, members]) => {
    const { work } = members[0].stage;
    const axes = [...new Set(members.flatMap(({ variant }) => Object.keys(variant)))];
    const grid =
      unit === 'stages' && axes.length > 0 ? `, ${counted(members.length, 'job')} by ${axes.join(', ')}` : '';
    const parents = members.flatMap((job) => job.parents.map((parent) => positions.get(nameFor(parent)) ?? 0));
    return {
      name,
      note: (work.kind === 'command' ? 'command' : work.definition.name) + grid,
      parents: [...new Set(parents)],
    };
  });
}

function edgesOf(nodes: readonly GraphNode[], arrow: string): string[] {
  return nodes.flatMap(({ parents }, position) => parents.map((parent) => `  n${parent} ${arrow} n${position}`));
}

/** Nodes are numbered and users' words stand only in escaped labels, so no name can change the drawing. */
export const GRAPH_FORMATS = {
  text(nodes: readonly GraphNode[]): string[] {
    const reads = ({ parents }: GraphNode): string =>
      parents.length > 0 ? `<- ${parents.map((parent) => nodes[parent].name).join(', ')}` : '';
    return columns(nodes.map((node) => [node.name, `(${node.note})`, reads(node)]));
  },
  mermaid(nodes: readonly GraphNode[]): string[] {
    const escaped = (text: string): string =>
      text.replace(/[^\p{L}\p{N}\p{M} ,./=_[\]-]/gu, (character) => `#${character.codePointAt(0)};`);
    const boxes = nodes.map(({ name, note }, position) => `  n${position}["${escaped(name)}<br>${escaped(note)}"]`);
    return ['flowchart TD', ...boxes, ...edgesOf(nodes, '-->')];
  },
  dot(nodes: readonly GraphNode[]): string[] {
    const escaped = (text: string): string => text.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');
    const boxes = nodes.map(
      ({ name, note }, position) => `  n${position} [label="${escaped(name)}\\n${escaped(note)}"]`,
    );
    return ['digraph pipeline {', '  node [shape=box]', ...boxes, ...edgesOf(nodes, '->'), '}'];
  },
} as const;
