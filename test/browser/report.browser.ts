import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import type { Rig } from '../runner/rig.js';
import { AWKWARD_LABELS, awkwardStudy, translationStudy } from '../runner/study.js';
import { launchChromium, openReport } from './chromium.js';

const browser = await launchChromium();
after(() => browser.close());

async function open(rig: Rig, ...args: string[]) {
  await rig.expect(0, 'report', 'p.yaml', '-o', 'r.html', ...args);
  return openReport(browser, rig.path('r.html'));
}

test('the report of a study of translations', async (t) => {
  const markup = '</script><img src=x onerror=alert(1)> <!-- &amp;';
  const rig = translationStudy([markup]);
  await rig.run();
  const { page, faults } = await open(rig);
  const column = (at: number) => page.locator(`table.results tbody td:nth-child(${at})`).allTextContents();

  await t.test('it shows the numbers that table gives, and sorts them', async () => {
    const { results } = JSON.parse((await rig.expect(0, 'table', 'p.yaml', '--json', '-m', 'bleu')).stdout);
    assert.deepEqual(
      await column(4),
      results.map(({ mean, sd }) => `${mean.toFixed(2)} ± ${sd.toFixed(2)}`),
    );
    for (const [order, first] of [
      ['descending', 'margin'],
      ['ascending', 'none'],
    ]) {
      await page.getByRole('button', { name: 'quality.bleu' }).click();
      await page.waitForSelector(`th[aria-sort=${order}]`);
      assert.equal((await column(1))[0], first);
    }
  });

  await t.test('it draws each effect with its interval, against the baseline that is chosen', async () => {
    const chart = page.locator('.effects figure').first();
    await chart.locator('circle').first().waitFor();
    assert.equal(await chart.locator('circle').count(), 3);
    assert.match(
      await chart.locator('circle title').last().textContent(),
      /loss=margin.*\n\+[\d.]+ \(\+[\d.]+ to \+[\d.]+, p /,
    );
    await page.getByLabel('Against').selectOption('tokens=all');
    await page.getByText('Effects against tokens=all').waitFor();
    await chart.locator('circle').first().waitFor();
    assert.equal(await chart.locator('circle').count(), 1);
  });

  await t.test('it saves a table as LaTeX and a chart as SVG', async () => {
    for (const [name, content] of [
      ['LaTeX', /\\toprule/],
      ['SVG', /^<svg[^>]*xmlns=/],
    ] as const) {
      const [file] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('button', { name }).first().click(),
      ]);
      assert.match(readFileSync(await file.path(), 'utf8'), content);
    }
  });

  await t.test('a number leads back to its input files', async () => {
    await page.locator('td.score button').first().click();
    const dialog = page.getByRole('dialog');
    const digest = createHash('sha256').update(rig.read('test.en')).digest('hex');
    assert.match(await dialog.textContent(), new RegExp(`nrefs:1.*test\\.en.*${digest}`));
    await dialog.locator('summary', { hasText: 'translate' }).click();
    await dialog.getByText('noisy.awk "$answers"').waitFor();
    await page.keyboard.press('Escape');
  });

  await t.test('sentences stand side by side with their differences marked, in the order that diff gives', async () => {
    const { sentences } = JSON.parse((await rig.expect(0, 'diff', 'p.yaml', 'loss=margin', '--json')).stdout);
    const [{ context, a, b }] = sentences[0].gained;
    const first = page.locator('.pair').first();
    assert.deepEqual(await first.locator('.text').allTextContents(), [
      context.source,
      context.reference,
      a.text,
      b.text,
    ]);
    assert.match(await first.locator('del').first().textContent(), /\p{Script=Devanagari}/u);
  });

  await t.test('they can be searched, and markup in them stays text', async () => {
    await page.getByLabel('Search sentences').fill('लाल किताब');
    const found = await page.locator('.pair').allTextContents();
    assert.ok(found.length > 0 && found.every((text) => text.includes('लाल किताब')));
    await page.getByLabel('Search sentences').fill('ONERROR');
    assert.equal(await page.locator('.pair .text').first().textContent(), markup);
  });

  await t.test('it has the curves, the matrix and the graph', async () => {
    assert.equal(await page.locator('#curves [aria-label=line] path').count(), 8);
    assert.ok((await page.locator('#matrices title').allTextContents()).includes('she → he: 2 of 2 (100.0%)'));
    await page.locator('.node', { hasText: 'pronouns' }).click();
    const rows = await page.locator('#pipeline tbody tr').allTextContents();
    assert.equal(rows.length, 8);
    assert.match(rows[0], /loss=none, seed=1done[\d.]+s/);
  });

  await t.test('it fits a phone', async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= 360);
  });

  await t.test('it asked for nothing, and nothing went wrong', () => assert.deepEqual(faults, []));
});

test('awkward labels stay text, and an unfinished study says so', async () => {
  const rig = awkwardStudy();
  const empty = await open(rig);
  assert.match(await empty.page.locator('header').textContent(), /18 jobs missing.*not finished/);

  await rig.run();
  const { page, faults } = await open(rig, '--columns', 'seed');
  const labels = await page.locator('table.results td.label').allTextContents();
  assert.deepEqual(labels, AWKWARD_LABELS);
  assert.equal(await page.locator('img, b, i').count(), 0);

  rig.edit('echo', 'echo -E');
  const stale = await open(rig);
  assert.match(await stale.page.locator('td.score').first().textContent(), /^\(10\.00\) stale$/);
  assert.deepEqual([...empty.faults, ...faults, ...stale.faults], []);
});
