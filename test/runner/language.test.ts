import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { nameOf } from '../../runner/expand/job.js';
import { loadProject, type Request } from '../../runner/project.js';
import { Rig } from './rig.js';

const STUDY = `
  axes:
    loss: [none, max-margin, log-likelihood]
    tokens: [all, pronouns]
    seed: [1, 2, 3]
  replicates: [seed]
  x-step: &step {outputs: {out: out.txt}, run: echo > "$out"}
  stages:
    data: {<<: *step}
    baseline: {<<: *step, inputs: {data: $data.out}, with: {seed: $axes.seed}}
    tuned: {<<: *step, inputs: {model: $baseline.out}, with: {loss: $axes.loss, tokens: $axes.tokens}}
    output:
      <<: *step
      inputs:
        model: {by: loss, cases: {none: $baseline.out}, else: $tuned.out}`;

const PLANS = `
  plans:
    ablation: {goals: [output], vary: [{loss: '*'}, {loss: max-margin, tokens: '*'}]}
    quick: {goals: [baseline], vary: {seed: 2}}`;

async function load(pipeline: string, request: Partial<Request> = {}, files = {}) {
  return loadProject({ file: new Rig(pipeline, files).path('p.yaml'), ...request });
}

async function names(pipeline: string, request: Partial<Request> = {}) {
  return (await load(pipeline, request)).jobs.map(nameOf);
}

async function counts(pipeline: string, request: Partial<Request> = {}) {
  const found: Record<string, number> = {};
  for (const { stage } of (await load(pipeline, request)).jobs) found[stage.name] = (found[stage.name] ?? 0) + 1;
  return found;
}

test('axes spread along edges, and "by" stops them', async () => {
  assert.deepEqual(await counts(STUDY), { data: 1, baseline: 3, tuned: 12, output: 15 });
});

test('a plan keeps other axes at their baseline, and runs replicates in full', async () => {
  assert.deepEqual(await counts(STUDY + PLANS, { plans: ['ablation'] }), {
    data: 1,
    baseline: 3,
    tuned: 9,
    output: 12,
  });
  assert.deepEqual(await names(STUDY + PLANS, { plans: ['quick'] }), ['data', 'baseline[seed=2]']);
  assert.equal((await names(STUDY + PLANS)).length, 25);
});

test('--only narrows, and a named stage takes the place of the goals', async () => {
  assert.deepEqual(await counts(STUDY + PLANS, { only: ['seed=1'] }), { data: 1, baseline: 1, tuned: 3, output: 4 });
  assert.deepEqual(await names(STUDY, { only: ['loss=none,seed=1,3'], stages: ['baseline'] }), [
    'data',
    'baseline[seed=1]',
    'baseline[seed=3]',
  ]);
  await assert.rejects(load(STUDY + PLANS, { plans: ['quick'], only: ['seed=1'] }), /leaves nothing to run/);
  await assert.rejects(load(STUDY, { only: ['los=none'] }), /unknown axis "los"; did you mean "loss"/);
});

test('--only takes the place of the baseline of an axis that no chosen plan varies', async () => {
  const file = `axes: {scale: [small, paper], lr: [1, 2]}
stages: {train: {with: {scale: $axes.scale, lr: $axes.lr}, run: 'true'}}
plans: {rates: {vary: {lr: '*'}}, first: {vary: {lr: 1}}}`;
  const paper = ['train[scale=paper,lr=1]', 'train[scale=paper,lr=2]'];
  assert.deepEqual(await names(file, { only: ['scale=paper'] }), paper);
  assert.deepEqual(await names(file, { only: ['scale=paper'], stages: ['train'] }), paper);
  const both = `${file.slice(0, -1)}, large: {vary: {scale: paper}}}`;
  assert.deepEqual(await names(both, { only: ['scale=paper'] }), ['train[scale=paper,lr=1]']);
  assert.deepEqual(await names(both, { only: ['scale=paper'], plans: ['rates'] }), paper);
});

test('names may have letters of any script', async () => {
  const file = `axes: {größe: [1, 2]}
stages:
  数据: {with: {n: $axes.größe}, outputs: {out: o}, run: 'true'}
  évaluer: {inputs: {x: $数据.out@größe=2}, run: 'true'}`;
  assert.deepEqual(await names(file), ['数据[größe=2]', 'évaluer']);
});

test('a plan that holds an axis at its baseline does not vary it', async () => {
  const file = (seed: number) =>
    `axes: {seed: [1, 2]}\nstages: {a: {run: 'true'}}\nplans: {p: {vary: {seed: ${seed}}}}`;
  assert.deepEqual((await load(file(1))).warnings, []);
  assert.match((await load(file(2))).warnings[0], /"seed" changes no job/);
});

test('varying an axis that changes no job gets a warning', async () => {
  assert.match(
    (await load(`${STUDY}\n  plans: {idle: {vary: {tokens: '*'}}}`)).warnings.join(),
    /axis "tokens" changes no job/,
  );
  assert.deepEqual((await load(STUDY + PLANS)).warnings, []);
});

test('"by" nests, gives null or a list, and without a case there is no cell', async () => {
  const { jobs } = await load(`
    axes: {a: [p, q, r], b: [1, 2]}
    stages:
      first:
        run: 'true'
        with:
          value: {by: a, cases: {p: null, q: {by: b, cases: {1: [x, 1e-3]}, else: plain}}}
        resources: {cpus: {by: a, cases: {p: 2}, else: 1}}
      second: {run: 'true', inputs: {scores: $first.metrics}}`);
  assert.deepEqual(
    jobs.filter(({ stage }) => stage.name === 'first').map((job) => [nameOf(job), job.settings, job.resources.cpus]),
    [
      ['first[a=p]', {}, 2],
      ['first[a=q,b=1]', { value: '["x",1e-3]' }, 1],
      ['first[a=q,b=2]', { value: 'plain' }, 1],
    ],
  );
  assert.equal(jobs.length, 6);
});

test('references: fields, delimiters, params in params, and a dollar sign', async () => {
  const pipeline = `
    params: {lang: de, name: 'train.$(params.lang).gz', sizes: {small: 8}}
    axes:
      pair: {fr-en: {lang: fr, lr: 1e-6, file: $axes.pair.lang/$params.name}}
    stages:
      a:
        run: 'true'
        with: {label: $axes.pair, lr: $axes.pair.lr, file: $axes.pair.file, size: $params.sizes.small, cost: $$5 $$HOME, end: a$}`;
  const { jobs } = await load(pipeline, { set: ['lang=no'] });
  assert.deepEqual(jobs[0].settings, {
    label: 'fr-en',
    lr: '1e-6',
    file: 'fr/train.no.gz',
    size: '8',
    cost: '$5 $HOME',
    end: 'a$',
  });
});

test('pins chain and hide their axis, and a gather ignores --only', async () => {
  const pipeline = `
    axes: {split: [train, dev, test], test: [dev, test], seed: [1, 2]}
    x-step: &step {outputs: {out: out/}, run: 'true'}
    stages:
      tok: {<<: *step, with: {split: $axes.split, seed: $axes.seed}}
      one: {<<: *step, inputs: {a: $tok.out/x@split=train@seed=2, b: $tok.out@seed=2@split=train/x}}
      some: {<<: *step, inputs: {a: $tok.out@split=$axes.test@seed=*}}`;
  assert.deepEqual(await names(pipeline, { only: ['seed=1', 'test=dev'] }), [
    'tok[split=train,seed=2]',
    'tok[split=dev,seed=1]',
    'tok[split=dev,seed=2]',
    'one',
    'some[test=dev]',
  ]);
});

test('a command sees values as they were typed, gathers as folders, and paths within outputs', async () => {
  const rig = new Rig(
    `
    axes: {lr: [1e-5, 1.0e-5, 0.10], language: [no]}
    stages:
      a:
        with: {lr: $axes.lr, language: $axes.language, text: '; echo $$(id) "x" ''y'' \\'}
        outputs: {out: out/}
        run: echo "$lr $language $text" > "$out/said"
      b:
        inputs: {all: $a.out/said@lr=*, some: [$a.out/said@lr=0.1, note.txt]}
        outputs: {out: out.txt}
        run: (cd "$all"; grep '' *; ls "$some") > out.txt`,
    { 'note.txt': '' },
  );
  const said = 'no ; echo $(id) "x" \'y\' \\';
  assert.equal(
    (await rig.run()).text('b[language=no]'),
    `lr=0.10:0.10 ${said}\nlr=1.0e-5:1.0e-5 ${said}\nlr=1e-5:1e-5 ${said}\n1\n2.txt\n`,
  );
});

test('only the jobs asked for have their files checked', async () => {
  const pipeline = `
    axes: {set: [here, gone]}
    stages: {a: {inputs: {text: $(axes.set).txt}, run: 'true'}}`;
  assert.equal((await load(pipeline, { only: ['set=here'] }, { 'here.txt': '' })).jobs.length, 1);
  await assert.rejects(load(pipeline, {}, { 'here.txt': '' }), /gone\.txt does not exist/);
});

test('paths start from the file that names them, or from the working directory with --set', async () => {
  const rig = new Rig('', {
    'studies/main.yaml': 'include: ../shared/base.yaml\nparams: {name: b}\n',
    'shared/base.yaml': `params: {data: data, name: a}\nstages: {a: {inputs: {x: $params.data/$(params.name).txt, y: $(params.name).txt}, outputs: {out: o}, run: 'cat "$x" "$y" > o'}}`,
    'shared/data/b.txt': 'included ',
    'shared/b.txt': 'beside',
    'other/b.txt': 'typed ',
  });
  await rig.expect(0, 'run', 'studies/main.yaml');
  assert.equal(rig.read('artifacts/main/a/default/o'), 'included beside');
  await rig.expect(0, 'run', 'studies/main.yaml', '--set', 'data=other', '--set', 'name=b');
  assert.equal(rig.read('artifacts/main/a/default/o'), 'typed beside');
});

test('a file saved on Windows is the same pipeline', async () => {
  const rig = new Rig('stages:\n  a:\n    outputs: {out: o}\n    run: |\n      echo one > o\n      echo two >> o');
  await rig.run();
  rig.write('p.yaml', `\uFEFF${rig.read('p.yaml').replaceAll('\n', '\r\n')}`);
  assert.deepEqual((await rig.status()).with('cached'), ['a']);
});

test('any text reaches a setting unchanged once its dollar signs are doubled', async () => {
  const texts = fc.sample(fc.string({ unit: fc.constantFrom(...'$(){}@=*/.aé :#"\'\\\n') }), { numRuns: 300, seed: 1 });
  const settings = texts.map((text, index) => [`s${index}`, `x${text}`.replaceAll('$', '$$$$')]);
  const { jobs } = await load(JSON.stringify({ stages: { a: { run: 'true', with: Object.fromEntries(settings) } } }));
  assert.deepEqual(
    Object.values(jobs[0].settings),
    texts.map((text) => `x${text}`),
  );
});

test('a chain longer than the call stack, and a grid far larger than its jobs, are expanded', async () => {
  const chain = Array.from(
    { length: 12_000 },
    (_, n) => `  s${n}: {run: 'true', inputs: {x: ${n ? `$s${n - 1}.metrics` : 'p.yaml'}}}`,
  );
  assert.equal((await names(`stages:\n${chain.join('\n')}`)).length, 12_000);
  const axes = Array.from({ length: 40 }, (_, n) => `a${n}: [1, 2, 3]`);
  assert.equal((await names(`axes: {${axes}}\nstages: {a: {run: 'true', with: {x: $axes.a7}}}`)).length, 3);
});
