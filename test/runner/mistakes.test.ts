import assert from 'node:assert/strict';
import { test } from 'node:test';
import { UsageError } from '../../runner/errors.js';
import { LIMITS } from '../../runner/limits.js';
import { loadProject } from '../../runner/project.js';
import { Rig } from './rig.js';

test('every mistake is reported at once, with its place and a suggestion, and nothing runs', async () => {
  const rig = new Rig(
    `
    axes: {loss: [none, max-margin]}
    stages:
      good: {outputs: {out: o}, run: echo > o}
      a:
        uses: select/best
        inputs: {metrics: $god.metrics@loss=*, candidates: $good.out@loss=*}
        with: {metrik: x, prefer: higest}
      b:
        run: 'true'
        inptus: {}
        inputs: {text: train.dee}
        with: {x: {by: loss, cases: {max-margn: 1}}}`,
    { 'train.de': '' },
  );
  assert.deepEqual((await rig.refusal()).split('\n'), [
    'p.yaml:4:3: select/best needs the setting "metric"',
    'p.yaml:6:23: unknown stage "god"; did you mean "good"?',
    'p.yaml:7:12: select/best has no setting "metrik"; did you mean "metric"?',
    'p.yaml:7:31: "prefer" must be one of auto, highest, lowest, not "higest"; did you mean "highest"?',
    'p.yaml:10:5: unknown key "inptus" in the stage "b"; did you mean "inputs"?',
    'p.yaml:11:20: train.dee does not exist; did you mean "train.de"?',
    'p.yaml:12:34: "max-margn" is no value of the axis "loss"; did you mean "max-margin"?',
  ]);
  assert.throws(() => rig.read('artifacts'), /ENOENT/);
});

const stage = (fields: string): string =>
  `axes: {n: [1, 2]}\nstages:\n  a: {run: 'true', outputs: {out: o, dir: d/}}\n  b: {${fields}}`;
const command = (fields: string): string => stage(`run: 'true', ${fields}`);
const doubling = (line: (n: number) => string): string => Array.from({ length: 40 }, (_, n) => line(n + 1)).join('\n');
const tens = (count: number): string[] => Array.from({ length: count }, (_, n) => `a${n}`);

const CASES: [string, string, RegExp, Record<string, string>?][] = [
  ['broken YAML', 'stages:\n  a: [1, 2\n  b: 3', /p\.yaml:3:\d+: invalid YAML/],
  ['an empty file', '', /has no "stages"/],
  ['a repeated key', 'stages:\n  a: {run: x}\n  a: {run: y}', /:3:3: the key "a" is given twice/],
  ['an unknown alias', 'stages: {a: *b}', /alias \*b has no complete anchor/],
  ['an unknown stage', stage('uses: select/bset'), /did you mean "select\/best"/],
  ['neither uses nor run', stage('with: {}'), /needs either "uses" or "run"/],
  ['an unknown output', command('inputs: {x: $a.otu}'), /no output "otu"; did you mean "out"/],
  ['a reference without an output', command('inputs: {x: $a}'), /"\$a" is no reference/],
  ['an unknown param', command('with: {x: $params.y}'), /unknown param "y"/],
  ['a field of a plain value', command('with: {x: $axes.n.gz}'), /write \$\(axes\.n\)\.gz/],
  ['a param with no value', `params: {d: }\n${command('inputs: {x: $params.d/a}')}`, /give it one with --set d=VALUE/],
  ['a bare star', `${command('')}\nplans: {x: {vary: {n: *}}}`, /write '\*'/],
  ['an output as a setting', command('with: {x: $a.out}'), /belongs under "inputs"/],
  ['a pin to no value', command('inputs: {x: $a.out@n=3}'), /"3" is no value of the axis "n"/],
  ['a path out of an output', command('inputs: {x: $a.dir/../o}'), /leads out of it/],
  ['a misspelt "cases"', command('with: {x: {by: n, case: {1: a}}}'), /did you mean "cases"/],
  ['a name that is no variable', command('with: {Learning-Rate: 1}'), /did you mean "learning_rate"/],
  ['one variable twice', command('with: {x: 1}, outputs: {x: x.txt}'), /"x" is in "with" too/],
  ['an output outside the folder', command('outputs: {x: ../x}'), /within the job's own folder/],
  ['outputs that overlap', command('outputs: {x: d/, y: d/y}'), /overlap/],
  ['an output among the files', command('outputs: {x: p.yaml}, files: [.]'), /also the output "x"/],
  ['a size without a unit', command('resources: {memory: 4}'), /such as 512M or 4G/],
  ['a pattern that matches nothing', command('files: ["*.py"]'), /no file matches/],
  [
    'a gather where none is given',
    stage('uses: select/best, inputs: {metrics: $a.dir, candidates: $a.dir}'),
    /takes a gather/,
  ],
  ['an unknown goal', `${command('')}\nplans: {x: {goals: [c]}}`, /unknown stage "c"/],
  [
    'a cycle of stages',
    'stages:\n  a: {run: x, inputs: {i: $c.metrics}}\n  b: {run: x, inputs: {i: $a.metrics}}\n  c: {run: x, inputs: {i: $b.metrics}}',
    /cycle: a -> c -> b -> a/,
  ],
  [
    'a cycle of params',
    `params: {x: $params.y, y: $params.x}\n${command('')}`,
    /cycle: params\.x -> params\.y -> params\.x/,
  ],
  [
    'a cycle of files',
    'include: q.yaml',
    /cycle: \S*p\.yaml -> \S*q\.yaml -> \S*p\.yaml/,
    { 'q.yaml': 'include: p.yaml' },
  ],
  [
    'a stage in two files',
    `include: q.yaml\n${command('')}`,
    /"a" is defined already, at \S*q\.yaml:1:10/,
    { 'q.yaml': 'stages: {a: {run: x}}' },
  ],
  [
    'a mistake in the site file',
    command(''),
    /site\.yaml:1:12: unknown key "cpu"/,
    { 'graftline.site.yaml': 'capacity: {cpu: 2}' },
  ],
  ['a file past the limit', `# ${'x'.repeat(LIMITS.fileBytes)}`, /past the limit of 8\.0 MB/],
  ['nesting past the limit', `params: {x: ${'['.repeat(70)}${']'.repeat(70)}}`, /nested more than 64 deep/],
  ['nesting far past the limit', `params: {x: ${'['.repeat(50_000)}${']'.repeat(50_000)}}`, /nested more than 64 deep/],
  [
    'aliases past the limit',
    `x-0: &a0 [1]\n${doubling((n) => `x-${n}: &a${n} [*a${n - 1}, *a${n - 1}]`)}`,
    /aliases written out/,
  ],
  [
    'references past the limit',
    `${command('with: {x: $params.p40}')}\nparams:\n  p0: 1\n${doubling((n) => `  p${n}: [$params.p${n - 1}, $params.p${n - 1}]`)}`,
    /references written out/,
  ],
  ['a setting past the limit', command(`with: {x: ${'x'.repeat(LIMITS.textBytes + 1)}}`), /make it an input file/],
  [
    'a grid past the limit',
    `axes: {${tens(12).map((axis) => `${axis}: [0,1,2,3,4,5,6,7,8,9]`)}}\nstages: {a: {run: x, with: {${tens(12).map((axis) => `${axis}: $axes.${axis}`)}}}}`,
    /limit of 100000 jobs/,
  ],
];

for (const [name, pipeline, message, files] of CASES) {
  test(`refuses ${name}`, async () => {
    const error = await loadProject({ file: new Rig(pipeline, files).path('p.yaml') }).catch((thrown) => thrown);
    assert.ok(error instanceof UsageError, String(error?.stack));
    assert.match(error.message, message);
  });
}

test('a mistake in the call exits with 2', async () => {
  const rig = new Rig(command(''));
  assert.match(await rig.refusal('--set', 'x=1'), /unknown param "x"/);
  assert.match(await rig.refusal('--force', 'c'), /unknown stage "c"/);
  assert.match(await rig.refusal('--jobs', '0'), /whole number/);
  assert.match((await rig.expect(2, 'run', 'q.yaml')).stderr, /cannot read q\.yaml: there is no such file/);
  assert.match((await rig.expect(2, 'stats', 'p.yaml')).stderr, /Did you mean status/);
});

test('an unknown setting gets the whole list, and text of the wrong form its description', async () => {
  const said = await new Rig('stages: {a: {uses: model/train, with: {lr: 1, source_language: German}}}').refusal();
  assert.match(said, /no setting "lr"; the choices are .*learning_rate/);
  assert.doesNotMatch(said, / and \d+ more/);
  assert.match(said, /"source_language" must have another form, not "German"\. .*tokenizer/);
});
