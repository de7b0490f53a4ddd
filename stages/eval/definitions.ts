import type { StageDefinition } from '../../runner/stage.js';

export const evalStages: readonly StageDefinition[] = [];
