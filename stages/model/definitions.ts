import type { StageDefinition } from '../../runner/stage.js';

export const modelStages: readonly StageDefinition[] = [];
