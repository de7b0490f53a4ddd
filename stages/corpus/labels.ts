import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import { collapseWhitespace } from '../io/words.js';
import { folderColumns } from './folder.js';

/** The one spelling of a label, whatever its case or padding. A spreadsheet's "1.0" is "1". */
export function normalizeLabel(label: string | number | boolean): string {
  return collapseWhitespace(String(label).normalize('NFKC').toLowerCase()).replace(/^(-?\d+)\.0+$/, '$1');
}

export function labelsFileOf(corpus: string): string {
  if (folderColumns(corpus).includes('labels')) return join(corpus, 'labels');
  throw new InputError(`${corpus} has no labels. Give corpus/load the input \`labels\`, or \`labels_column\`.`);
}
