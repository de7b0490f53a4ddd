/** The registry: the runner's only way into stages/. Nothing that it imports loads a stage's work. */
import type { StageDefinition } from '../runner/stage.js';
import { alignStages } from './align/definitions.js';
import { classifierStages } from './classifier/definitions.js';
import { corpusStages } from './corpus/definitions.js';
import { dataStages } from './data/definitions.js';
import { evalStages } from './eval/definitions.js';
import { modelStages } from './model/definitions.js';
import { pretrainedStages } from './pretrained/definitions.js';
import { reinforceStages } from './reinforce/definitions.js';
import { selectStages } from './select/definitions.js';
import { syntheticStages } from './synthetic/definitions.js';
import { textStages } from './text/definitions.js';

export const builtInStages: readonly StageDefinition[] = [
  ...corpusStages,
  ...syntheticStages,
  ...textStages,
  ...alignStages,
  ...dataStages,
  ...modelStages,
  ...pretrainedStages,
  ...classifierStages,
  ...reinforceStages,
  ...evalStages,
  ...selectStages,
];

/** Installs the native engine unless it is there already. Resolves to its description, or rejects with the cause. */
export async function setUpEngine(report: (step: string) => void, gpu = false): Promise<string> {
  await (await import('./engine/install.js')).installEngine(gpu ? 'gpu' : 'cpu', report);
  return describeEngine();
}

/** One line that says which engine and device training would use now. Installs nothing. */
export async function describeEngine(): Promise<string> {
  return (await import('./engine/devices.js')).describeEngines();
}
