/** A diff for the terminal. */
import { styleText } from 'node:util';
import { indented } from '../report/text.js';
import { blockLines } from '../table/formats/text.js';
import type { GridColumn } from '../table/grid.js';
import { columnName } from '../table/model.js';
import { signatureNotes, spreadNotes, stateNotes, testNotes } from '../table/notes.js';
import { variantWords } from '../table/variants.js';
import {
  decimalsFor,
  differenceEntry,
  type Entry,
  intervalWords,
  oneLine,
  pWords,
  scoreEntry,
} from '../table/wording.js';
import { counted } from '../words.js';
import type { Diff, ScorePair } from './compare.js';
import type { SentenceChanges, SentencePair } from './sentences.js';
import { changeRows } from './settings.js';
import { markedPair } from './words.js';

export interface DiffLook {
  readonly digits?: number;
  readonly hasColours: boolean;
}

function settingLines({ settings }: Diff): string[] {
  const rows = changeRows(settings);
  if (rows.length === 0) return ['No setting differs.'];
  const columns = ['Settings', 'A', 'B'].map((title, at): GridColumn => {
    return { kind: 'label', title, entries: rows.map((row) => ({ text: row[at] })) };
  });
  return blockLines(columns);
}

function scoreLines({ scores, tables }: Diff, { digits }: DiffLook): string[] {
  if (scores.length === 0) return ['No score depends on what differs.'];
  const column = (title: string, entryOf: (pair: ScorePair, decimals: number) => Entry): GridColumn => ({
    kind: title === 'Scores' ? 'label' : 'score',
    title,
    entries: scores.map((pair) => entryOf(pair, digits ?? decimalsFor([pair.a, pair.b]))),
  });
  const columns = [
    column('Scores', (pair) => ({ text: columnName(pair.column) })),
    column('n', ({ a, b }) => ({ text: [...new Set([a, b].flatMap((cell) => cell?.n ?? []))].join(', ') })),
    column('A', ({ a }, decimals) => scoreEntry(a, decimals)),
    column('B', ({ b }, decimals) => scoreEntry(b, decimals)),
    column('B - A', ({ b }, decimals) => differenceEntry(b, decimals)),
    column('95% interval', ({ b }, decimals) => ({
      text: b?.comparison?.test ? intervalWords(b.comparison.test.interval, decimals) : '-',
    })),
    column('p', ({ b }) => ({ text: b?.comparison?.test ? pWords(b.comparison.test.p) : '-' })),
  ];
  const notes = [spreadNotes, testNotes, signatureNotes, stateNotes].flatMap((notesOf) => tables.flatMap(notesOf));
  return [...blockLines(columns), '', ...[...new Set(notes)].map(oneLine)];
}

function pairLines({ line, context, a, b }: SentencePair, { hasColours }: DiffLook): string[] {
  const marks = hasColours
    ? [(text: string): string => styleText('red', text), (text: string): string => styleText('green', text)]
    : [(text: string): string => `[-${text}-]`, (text: string): string => `{+${text}+}`];
  const [first, second] = markedPair(a.text, b.text).map((pieces, side) =>
    pieces.map(({ text, isChanged }) => (isChanged ? marks[side](oneLine(text)) : oneLine(text))).join(''),
  );
  const rows = [...Object.entries(context).map((row) => row.map(oneLine)), ['A', first], ['B', second]];
  const width = Math.max(...rows.map(([title]) => title.length));
  const scores = [a, b].map(({ score }) => Number(score.toPrecision(3)));
  return [
    `line ${line}: ${scores.join(' -> ')}`,
    ...indented(rows.map(([title, text]) => `${title.padEnd(width)}  ${text}`)),
  ];
}

function sentenceLines({ column, jobs, counts, gained, lost }: SentenceChanges, look: DiffLook): string[] {
  const list = (title: string, pairs: readonly SentencePair[]): string[] =>
    pairs.length === 0 ? [] : ['', title, ...indented(pairs.flatMap((pair) => pairLines(pair, look)))];
  const metric = oneLine(column.metric);
  const [up, down] = column.better ? ['gained', 'lost'] : ['rose', 'fell'];
  return [
    '',
    oneLine(`Sentences of ${jobs[0]} and ${jobs[1]}`),
    `Of ${counted(counts.sentences, 'sentence')}, ${counts.differ} differ: by ${metric}, ${counts.gained} ${up} and ${counts.lost} ${down}.`,
    ...list(`Those that ${up} most in ${metric}`, gained),
    ...list(`Those that ${down} most in ${metric}`, lost),
  ];
}

export function diffLines(diff: Diff, look: DiffLook): string[] {
  return [
    oneLine(`A: ${variantWords(diff.a)}`),
    oneLine(`B: ${variantWords(diff.b)}`),
    '',
    ...settingLines(diff),
    '',
    ...scoreLines(diff, look),
    ...diff.sentences.flatMap((changes) => sentenceLines(changes, look)),
  ];
}
