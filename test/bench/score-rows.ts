/** The rows of the text benchmark that time alignment and scoring. */
import type { Row } from './timing.js';

export const scoreRows: readonly Row[] = [];
