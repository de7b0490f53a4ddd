// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are bash
/** A random study, and what it must give: worked out here by brute force, with none of the runner's code. */
import { createHash } from 'node:crypto';
import { stringify } from 'yaml';

export type Axis = 'x' | 'y';
export type Choice = Record<Axis, string>;

export type Edge =
  | { kind: 'source'; file: number }
  | { kind: 'plain'; stage: number }
  | { kind: 'pin' | 'gather'; stage: number; axis: Axis }
  | { kind: 'by'; axis: Axis; first: Edge; otherwise: Edge };

export interface ModelStage {
  name: string;
  /** Stands for the command's text. */
  code: number;
  setting: number | Axis;
  /** Gives one of only two outputs, so that changes often stop at it. */
  isLossy: boolean;
  usesScript: boolean;
  edges: Edge[];
}

export interface Study {
  /** Each always has the value `a`, which pins and cases name. */
  axes: Record<Axis, string[]>;
  stages: ModelStage[];
  sources: string[];
  script: string;
  isReversed: boolean;
}

export interface Expected {
  /** All that the job can see. Two jobs with the same are the same work. */
  readonly seen: string;
  readonly output: string;
}

function reference(study: Study, edge: Edge): unknown {
  if (edge.kind === 'source') return `source-${edge.file}.txt`;
  if (edge.kind === 'by')
    return { by: edge.axis, cases: { a: reference(study, edge.first) }, else: reference(study, edge.otherwise) };
  const output = `$${study.stages[edge.stage].name}.out`;
  return edge.kind === 'plain' ? output : `${output}@${edge.axis}=${edge.kind === 'pin' ? 'a' : '*'}`;
}

/** The job notes what it saw, and writes its output in two steps, so that a kill can fall between them. */
function commandOf({ code, isLossy, usesScript, edges }: ModelStage): string {
  const inputs = edges.map((_, index) => `"$in${index}"`).join(' ');
  return [
    `seen="${code} ${isLossy} $value${usesScript ? ' $(<lib/script)' : ''}"`,
    `for input in ${inputs}; do`,
    '  if [[ -d $input ]]; then for each in "$input"/*; do seen+=" <${each##*/} $(<"$each")>"; done',
    '  else seen+=" <$(<"$input")>"; fi',
    'done',
    'echo "$seen" >> "$LOG"',
    'echo -n = > "$out"',
    isLossy ? 'echo $((${#seen} % 2)) >> "$out"' : 'sha256sum <<< "$seen" >> "$out"',
  ].join('\n');
}

export function pipelineOf(study: Study, log: string): string {
  const stages = study.stages.map((stage) => [
    stage.name,
    {
      inputs: Object.fromEntries(stage.edges.map((edge, index) => [`in${index}`, reference(study, edge)])),
      with: { value: typeof stage.setting === 'number' ? stage.setting : `$axes.${stage.setting}` },
      files: stage.usesScript ? ['lib/'] : [],
      outputs: { out: 'out.txt' },
      env: { LOG: log },
      untracked: [log],
      run: commandOf(stage),
    },
  ]);
  return stringify({ axes: study.axes, stages: Object.fromEntries(study.isReversed ? stages.reverse() : stages) });
}

function stagesReadBy(edge: Edge): number[] {
  if (edge.kind === 'by') return [edge.first, edge.otherwise].flatMap(stagesReadBy);
  return edge.kind === 'source' ? [] : [edge.stage];
}

/** Every job of the full grid, by its name. */
export function expectedJobs(study: Study): Map<string, Expected> {
  const jobs = new Map<string, Expected>();

  function follow(edge: Edge, choice: Choice, reaching: Set<Axis>): string {
    if (edge.kind === 'source') return ` <${study.sources[edge.file]}>`;
    if (edge.kind === 'by') {
      reaching.add(edge.axis);
      return follow(choice[edge.axis] === 'a' ? edge.first : edge.otherwise, choice, reaching);
    }
    const hidden = edge.kind === 'plain' ? undefined : edge.axis;
    const read = (label?: string): string => {
      const parent = evaluate(edge.stage, hidden ? { ...choice, [hidden]: label } : choice);
      for (const axis of parent.reaching) if (axis !== hidden) reaching.add(axis);
      return parent.output.trimEnd();
    };
    if (edge.kind !== 'gather') return ` <${read('a')}>`;
    return study.axes[edge.axis]
      .toSorted()
      .map((label) => ` <${edge.axis}=${label} ${read(label)}>`)
      .join('');
  }

  function evaluate(index: number, choice: Choice): { output: string; reaching: Set<Axis> } {
    const { name, code, isLossy, setting, usesScript, edges } = study.stages[index];
    const reaching = new Set<Axis>(typeof setting === 'number' ? [] : [setting]);
    const own = `${code} ${isLossy} ${typeof setting === 'number' ? setting : choice[setting]}${usesScript ? ` ${study.script}` : ''}`;
    const seen = own + edges.map((edge) => follow(edge, choice, reaching)).join('');
    const output = `=${isLossy ? seen.length % 2 : `${createHash('sha256').update(`${seen}\n`).digest('hex')}  -`}\n`;
    const label = [...reaching]
      .sort()
      .map((axis) => `${axis}=${choice[axis]}`)
      .join(',');
    jobs.set(label ? `${name}[${label}]` : name, { seen, output });
    return { output, reaching };
  }

  const read = new Set(study.stages.flatMap(({ edges }) => edges.flatMap(stagesReadBy)));
  for (const index of study.stages.keys()) {
    if (!read.has(index)) for (const x of study.axes.x) for (const y of study.axes.y) evaluate(index, { x, y });
  }
  return jobs;
}
