import type { StageDefinition } from '../../runner/stage.js';

export const corpusStages: readonly StageDefinition[] = [];
