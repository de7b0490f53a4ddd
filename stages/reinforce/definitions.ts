import type { StageDefinition } from '../../runner/stage.js';

export const reinforceStages: readonly StageDefinition[] = [];
