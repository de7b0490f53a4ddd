/** Needs pdflatex with booktabs, and pdftotext. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { execa } from 'execa';
import { latexText, UNICODE_MACRO } from '../../runner/table/formats/latex-text.js';
import { Rig } from '../runner/rig.js';
import { awkwardStudy, translationStudy } from '../runner/study.js';

/** Gives the text of the pages, and TeX's log. */
async function compile(rig: Rig, body: string): Promise<{ text: string; log: string }> {
  rig.write('paper.tex', `\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n${body}\n\\end{document}\n`);
  const inFolder = execa({ cwd: rig.folder, stdin: 'ignore' });
  await inFolder`pdflatex -halt-on-error -no-shell-escape paper.tex`;
  return { text: (await inFolder`pdftotext -layout paper.pdf -`).stdout, log: rig.read('paper.log') };
}

async function compileTable(rig: Rig, ...args: string[]): Promise<{ text: string; log: string }> {
  return compile(rig, (await rig.expect(0, 'table', 'p.yaml', '--format', 'latex', ...args)).stdout);
}

test('awkward labels compile, as rows and as columns', async () => {
  const rig = awkwardStudy();
  await rig.run();
  const { text, log } = await compileTable(rig);
  assert.doesNotMatch(log, /Overfull/);
  for (const kept of ['[1em] 50%', '& c#d', '<b>', '&amp;', 'onerror=alert(1)>', 'U+4E2D', 'λ=0.5'])
    assert.ok(text.includes(kept), kept);
  assert.match((await compileTable(rig, '--columns', 'my_label')).text, /=plain/);
});

test('a wide table and a long one fit on their pages', async () => {
  const [wide, long] = [translationStudy(), awkwardStudy(Array.from({ length: 90 }, (_, at) => `system-${at}`))];
  await wide.run();
  for (const [rig, last] of [
    [wide, /pronouns\.f1/],
    [long, /system-89/],
  ] as const) {
    const { text, log } = await compileTable(rig);
    assert.match(text, last);
    assert.doesNotMatch(log, /Overfull|too large/);
  }
});

test('every character up to Cyrillic compiles, with all punctuation and arrows', async () => {
  const range = (from: number, to: number) =>
    Array.from({ length: to - from }, (_, at) => String.fromCodePoint(from + at));
  const lines = [...range(0, 0x500), ...range(0x2000, 0x2300)].map(
    (character) => `${latexText(`a${character}b`)}\\par`,
  );
  const { log } = await compile(new Rig(''), [UNICODE_MACRO, ...lines].join('\n'));
  assert.doesNotMatch(log, /Missing character/);
});
