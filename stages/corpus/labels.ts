import { collapseWhitespace } from '../io/words.js';

/** The one spelling of a label, whatever its case or padding. A spreadsheet's "1.0" is "1". */
export function normalizeLabel(label: string | number | boolean): string {
  return collapseWhitespace(String(label).normalize('NFKC').toLowerCase()).replace(/^(-?\d+)\.0+$/, '$1');
}
