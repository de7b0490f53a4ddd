import type { StageDefinition } from '../../runner/stage.js';

export const dataStages: readonly StageDefinition[] = [];
