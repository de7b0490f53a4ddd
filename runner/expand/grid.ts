/**
 * Finds the cells of the grid without ever writing out its cross product: the search branches on an axis only when a
 * stage asks for its value. That is also how axes spread along edges, and how `by` and pins stop them.
 */
import { LIMITS } from '../limits.js';
import type { Pipeline, Stage } from '../read/model.js';
import { type AskAxis, Evaluation, NO_PINS, type Pins, tooManyJobs } from './evaluate.js';
import type { Cell } from './values.js';

/** What a stage asked for, as a decision tree: the same answers always lead to the same cell. */
interface Decision {
  outcome?: Cell | 'absent';
  axis?: string;
  branches?: Map<string, Decision>;
}

export class Grid {
  readonly #decisions = new Map<Stage, Decision>();
  readonly #used = new Set<string>();
  #size = 0;

  constructor(readonly pipeline: Pipeline) {}

  /** The stage's cells when each axis takes the labels that are allowed. */
  cellsOf(stage: Stage, allowed: (axis: string) => readonly string[]): Cell[] {
    const cells: Cell[] = [];
    const open = [new Map<string, string>()];
    for (let chosen = open.pop(); chosen; chosen = open.pop()) {
      const choice = chosen;
      const cell = this.#resolve(stage, (axis) => {
        if (!choice.has(axis)) {
          const [first, ...others] = allowed(axis);
          for (const label of others) open.push(new Map(choice).set(axis, label));
          choice.set(axis, first);
        }
        return choice.get(axis) as string;
      });
      if (cell !== 'absent') cells.push(cell);
    }
    return cells;
  }

  /** Whether the axis has reached any cell so far. */
  hasUsed(axis: string): boolean {
    return this.#used.has(axis);
  }

  readonly #find = (stage: Stage, ask: AskAxis): Cell | 'absent' | undefined => {
    let decision = this.#decisions.get(stage);
    while (decision?.axis !== undefined) decision = decision.branches?.get(ask(decision.axis));
    return decision?.outcome;
  };

  /** Works out parents first, on a stack of its own, since a chain may be longer than the call stack. */
  #resolve(goal: Stage, choose: AskAxis): Cell | 'absent' {
    const stack: { stage: Stage; pins: Pins }[] = [{ stage: goal, pins: NO_PINS }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const { stage, pins } = top;
      const ask: AskAxis = (axis) => pins.get(axis) ?? choose(axis);
      if (this.#find(stage, ask)) {
        stack.pop();
        continue;
      }
      const evaluation = new Evaluation(this.pipeline, ask, this.#find);
      const sections = evaluation.sectionsOf(stage);
      if (evaluation.missing.length === 0) this.#record(stage, evaluation, sections);
      for (const parent of evaluation.missing) {
        stack.push({ stage: parent.stage, pins: parent.pins.size > 0 ? new Map([...pins, ...parent.pins]) : pins });
      }
    }
    return this.#find(goal, choose) as Cell | 'absent';
  }

  #record(stage: Stage, { asked, isAbsent, parents, faults }: Evaluation, sections: Cell['sections']): void {
    if (++this.#size > LIMITS.jobs) throw tooManyJobs(stage.place);
    let decision = this.#decisions.get(stage) ?? {};
    this.#decisions.set(stage, decision);
    for (const [axis, label] of asked) {
      this.#used.add(axis);
      decision.axis = axis;
      decision.branches ??= new Map();
      const next = decision.branches.get(label) ?? {};
      decision.branches.set(label, next);
      decision = next;
    }
    const variant: Record<string, string> = {};
    for (const axis of this.pipeline.axes.keys()) {
      const label = asked.get(axis);
      if (label !== undefined) variant[axis] = label;
    }
    decision.outcome = isAbsent ? 'absent' : { stage, variant, sections, parents, faults };
  }
}
