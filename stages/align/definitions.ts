import type { StageDefinition } from '../../runner/stage.js';

export const alignStages: readonly StageDefinition[] = [];
