import type { StageDefinition } from '../stage.js';

/** The module's default export, or its only export that is a stage. */
export function definitionIn(exported: Record<string, unknown>): StageDefinition {
  const isStage = (value: unknown): value is StageDefinition => typeof (value as StageDefinition)?.run === 'function';
  const stages = isStage(exported.default) ? [exported.default] : Object.values(exported).filter(isStage);
  if (stages.length !== 1) throw new Error('it must "export default defineStage({...})"');
  const { name = 'the module', inputs = {}, settings = {}, outputs = {} } = stages[0];
  return { ...stages[0], name, inputs, settings, outputs };
}
