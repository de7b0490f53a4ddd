import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { flatten, unflatten } from '../../runner/read/flat-tree.js';
import { splice } from '../../runner/read/splice.js';
import { parseYaml } from '../../runner/read/yaml.js';
import { Rig } from './rig.js';

const FILE = `params: {a: 1}
stages:
  one:
    run: |+
      echo 1

  # a comment
  two: {run: x,
    with: {a: 1}}
  three:
    with:
      empty:
    run: "a
      b"
  four:
    files:
    - a
plans:
  p: {goals: [one]}
`;

const LINES = [
  ...FILE.split(/(?<=\n)/),
  '\n',
  '      # deep\n',
  '# note\n',
  '  five: {run: y}\n',
  '  one: {}\n',
  '   odd: 1\n',
  '    x: &a 1\n',
  '    y: *a\n',
  '  <<: {six: {}}\n',
  '...\n',
  '---\n',
  '    z: "open\n',
  '    z: [\n',
  '  ? seven\n',
  '  "eight": >\n',
  '    no break',
  '\t\n',
  '  - x\n',
  '  nine:\n',
];

test('whatever is edited, a spliced tree is the one that parsing the whole file gives', () => {
  let spliced = 0;
  const edit = fc.record({
    at: fc.nat(22),
    removed: fc.nat(2),
    added: fc.array(fc.constantFrom(...LINES), { maxLength: 2 }),
  });
  const property = fc.property(
    fc.boolean(),
    fc.array(edit, { minLength: 1, maxLength: 5 }),
    (endsWithStages, edits) => {
      let text = endsWithStages ? FILE.split('plans')[0] : FILE;
      let parsed = parseYaml(text, 'p.yaml');
      for (const { at, removed, added } of edits) {
        const edited = text
          .split(/(?<=\n)/)
          .toSpliced(at, removed, ...added)
          .join('');
        const tree = splice(parsed, text, edited);
        try {
          [parsed, text] = [parseYaml(edited, 'p.yaml'), edited];
        } catch {
          assert.equal(tree, undefined);
          continue;
        }
        if (tree) assert.deepEqual(tree, parsed.tree);
        assert.deepEqual(unflatten(JSON.parse(JSON.stringify(flatten(parsed.tree))), 'p.yaml'), parsed.tree);
        if (tree) spliced++;
      }
    },
  );
  fc.assert(property, { numRuns: 2000, seed: 1 });
  assert.ok(spliced > 500);
});

test("a large file's edits and mistakes are seen through the cache, and a damaged cache is passed over", async () => {
  const stages = Array.from({ length: 500 }, (_, n) => `  s${n}:\n    outputs: {out: o}\n    run: echo word${n} > o`);
  const rig = new Rig(`stages:\n${stages.join('\n')}`);
  await rig.run('s7');
  const [kept] = readdirSync(rig.path('artifacts/.store/parsed'));
  rig.edit('word7 ', 'other ');
  assert.equal((await rig.run('s7')).text('s7'), 'other\n');
  // The tree is altered, and the text that it is kept for is not.
  rig.edit('other', 'wrong', `artifacts/.store/parsed/${kept}`);
  rig.edit('echo wrong > o\\n', 'echo other > o\\n', `artifacts/.store/parsed/${kept}`);
  assert.equal((await rig.run('s7')).text('s7'), 'other\n');
  rig.edit('  s9:\n', '  s9:\n    wiht: {}\n');
  assert.match(await rig.refusal('s7'), /^p\.yaml:30:5: unknown key "wiht"/);
});
