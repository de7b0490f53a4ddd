import type { StageDefinition } from '../../runner/stage.js';

export const classifierStages: readonly StageDefinition[] = [];
