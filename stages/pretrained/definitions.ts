import type { StageDefinition } from '../../runner/stage.js';

export const pretrainedStages: readonly StageDefinition[] = [];
