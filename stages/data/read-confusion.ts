import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import type { Matrix } from '../../runner/stage.js';

/** Reads back the confusion matrix that data/mine wrote. */
export async function readConfusion(path: string): Promise<Matrix> {
  const [header, ...rows]: string[][] = parse(await readFile(path), { bom: true });
  // Less the apostrophe that keeps a spreadsheet from taking a word for a formula.
  const labels = header.slice(1).map((label) => label.replace(/^'(?=[-=+@＝＋－＠])/, ''));
  return {
    title: 'What became of each listed word',
    rows: { title: 'reference', labels },
    columns: { title: 'translation', labels },
    counts: rows.map((row) => row.slice(1).map(Number)),
  };
}
