/** Works out how a delimited file was saved: what divides its cells, and whether quotes enclose them. */
import { InputError } from '../../../runner/stage.js';
import { isBlank, lineBatches, type ReadOptions } from '../../io/lines.js';

/** In order of preference: the earlier ones are the less likely to be part of a sentence. */
const DELIMITERS = ['\t', '|||', ';', ',', '|'];
const SAMPLE_LINES = 500;
const QUOTED_CELL = /(?<=(?:^|[\t;,|]) *)"[^"]*(?:""[^"]*)*"(?= *(?:[\t;,|]|$))/gm;

/** Excel's first line, such as `sep=;`. */
export function declaredDelimiter(firstLine = ''): string | undefined {
  return /^"?sep=(.)"?\1*$/i.exec(firstLine)?.[1];
}

/** The delimiter that gives the most rows the same number of cells. */
export function guessDelimiter(head: readonly string[], path: string): string {
  const text = head.slice(0, SAMPLE_LINES).join('\n').replace(QUOTED_CELL, '""');
  const rows = text.split('\n').filter((row) => !isBlank(row));
  const scores = DELIMITERS.map((delimiter) => evenShare(rows, delimiter));
  // Sentences hardly ever hold a tab, so a few broken rows must not hand a TSV file to its commas.
  if (scores[0] >= 0.5) return DELIMITERS[0];
  const best = Math.max(...scores);
  if (best > 0) return DELIMITERS[scores.indexOf(best)];
  const advice = 'Set `delimiter`, or give files of one sentence a line as `source` and `target`.';
  throw new InputError(`${path}:1: no tab, comma, semicolon or ||| divides it into columns. ${advice}`);
}

/** The share of the rows that have the most common number of cells, counting only numbers above 1. */
function evenShare(rows: readonly string[], delimiter: string): number {
  const counts = new Map<number, number>();
  for (const row of rows) {
    const width = row.split(delimiter).length;
    if (width > 1) counts.set(width, (counts.get(width) ?? 0) + 1);
  }
  return Math.max(0, ...counts.values()) / Math.max(1, rows.length);
}

const WELL_QUOTED = /^"[^"]*(?:""[^"]*)*"$/;

/**
 * In a corpus's TSV file a quote is part of the sentence, but spreadsheets and data frames write TSV with the quoting
 * of CSV. Only the whole file can tell which it is. `parses` says whether it is valid when read as quoted.
 */
export async function tabsAreQuoted(
  path: string,
  options: ReadOptions,
  parses: () => Promise<boolean>,
): Promise<boolean> {
  const widths = new Set<number>();
  const seen = { stray: false, doubled: false, bare: false, bareComma: false, needless: false, quotedOnLine: 0 };
  let lineNumber = 0;
  for await (const lines of lineBatches(path, options)) {
    for (const line of lines) {
      lineNumber++;
      if (isBlank(line)) continue;
      const cells = line.split('\t');
      widths.add(cells.length);
      for (const cell of cells) {
        if (!cell.includes('"')) {
          seen.bare ||= Number.isNaN(Number(cell));
          seen.bareComma ||= cell.includes(',');
        } else if (WELL_QUOTED.test(cell)) {
          seen.quotedOnLine ||= lineNumber;
          seen.doubled ||= cell.slice(1, -1).includes('"');
          seen.needless ||= !cell.includes(',');
        } else seen.stray = true;
      }
    }
  }
  // A quoted cell that holds a tab or a line break looks like stray quotes in rows of uneven width.
  if (seen.stray) return widths.size > 1 && parses();
  if (seen.quotedOnLine === 0) return false;
  if (seen.doubled || !seen.bare) return true;
  if (seen.needless || seen.bareComma) return false;
  throw new InputError(
    `${path}:${seen.quotedOnLine}: a cell stands in quotes, which may be part of the sentence or may have been added ` +
      'by a spreadsheet. Set `quoted: false` to keep them, or `quoted: true` to remove them.',
  );
}
