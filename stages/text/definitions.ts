import type { StageDefinition } from '../../runner/stage.js';

export const textStages: readonly StageDefinition[] = [];
