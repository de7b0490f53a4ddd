import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { REPOSITORY, Report, Rig } from './rig.js';

const FOLDER = `${REPOSITORY}pipelines/lessons`;
const rig = new Rig('');

/** What each lesson says that it shows. They share one store, in order, as they would for a reader. */
const CLAIMS: Record<string, (report: Report) => void> = {
  '01-commands': (report) => assert.match(report.text('counts', 'counts'), /^ +14 the\n/),
  '02-params': (report) => assert.ok(Number(report.job('length').metrics.pieces) > 55),
  '03-axes': (report) => {
    assert.equal(report.jobs.size, 10);
    assert.equal(report.job('size[language=english,lines=2]').metrics.words, 13);
  },
  '04-by': (report) => {
    const units = [...report.jobs.values()]
      .filter(({ stage }) => stage === 'length')
      .map(({ metrics }) => Number(metrics.units));
    assert.ok(units.length === 3 && units[0] === 14 && units[1] > units[2], String(units));
  },
  '05-pins': (report) =>
    assert.deepEqual([report.jobs.size, report.job('overlap[held-out=test]').metrics.shared], [5, 10]),
  '06-gathers': (report) =>
    assert.match(report.text('overview', 'table'), /^split=dev: *3\nsplit=test: *2\nsplit=train: *8\n$/),
  '07-plans': (report) => assert.equal(report.jobs.size, 8),
  '08-include': (report) =>
    assert.deepEqual([report.with('cached'), report.text('commonest', 'words')], [['words', 'counts'], 'the\n']),
  '09-best-on-dev': (report) => {
    assert.equal(report.job('chosen[seed=2]').metrics.chosen, 'rate=0.5');
    assert.equal(report.text('chosen[seed=2]', 'best'), report.text('train[rate=0.5,seed=2]', 'model'));
    assert.equal(typeof report.job('test[seed=2]').metrics.accuracy, 'number');
  },
  '10-own-stage': (report) =>
    assert.deepEqual(
      [...report.jobs.values()].map(({ metrics }) => metrics.kept),
      [5, 2],
    ),
};

// Lessons 12 and 13 train models, and test/pipelines/sentiment.test.ts runs them.
for (const name of readdirSync(FOLDER).filter((file) => file.endsWith('.yaml') && !/^1[23]-/.test(file))) {
  test(`lesson ${name}`, async () => {
    const { stdout, stderr } = await rig.expect(0, 'run', `${FOLDER}/${name}`, '--json');
    assert.doesNotMatch(stderr, /warning/);
    CLAIMS[name.replace('.yaml', '')]?.(new Report(stdout, stderr));
  });
}
