// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are bash
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { startingEnvironment } from '../../runner/execute/environment.js';
import { Launcher } from '../../runner/execute/launcher.js';
import { isAlive, MAIN, Rig } from './rig.js';

function commands(scripts: Record<string, string>, fields = ''): Rig {
  const stages = Object.entries(scripts).map(
    ([name, run]) => `  ${name}: {${fields}outputs: {out: o}, run: ${JSON.stringify(run)}}`,
  );
  return new Rig(`stages:\n${stages.join('\n')}`);
}

test('a command fails wherever a part of it does', async () => {
  const expected: Record<string, [string, RegExp]> = {
    errexit: ['false; touch o', /exit code 1/],
    nounset: ['echo $nothing > o', /exit code/],
    pipefail: ['false | cat > o', /exit code 1/],
    inherited: ['x=$(false; echo y); touch o', /exit code 1/],
    argument: ['echo "$(false)" > o', /in a subshell, false exited/],
    substitution: ['paste <(zcat missing.gz) /dev/null > o', /zcat missing\.gz exited/],
    silent: ['true', /did not write its output "out"/],
    metrics: ['touch o; echo [1] > "$GRAFTLINE_METRICS"', /not a JSON object/],
    killed: ['touch o; kill -KILL $$', /SIGKILL/],
  };
  const report = await commands(Object.fromEntries(Object.entries(expected).map(([name, [run]]) => [name, run]))).fail(
    '--keep-going',
  );
  for (const [name, [, reason]] of Object.entries(expected)) {
    assert.equal(report.job(name).status, 'failed', name);
    assert.match(report.job(name).reason, reason);
  }
});

test('what a command tolerates on purpose does not fail it', async () => {
  const scripts = {
    or: 'x=$(false) || true; touch o',
    condition: 'if x=$(grep a /dev/null); then exit 1; fi; touch o',
    relaxed: 'set +e; (false); false; touch o',
    early: 'head -n 1 <(yes) > o; sleep 0.1',
    waiting: 'sleep 0.01 & wait; cat > o',
  };
  assert.deepEqual((await commands(scripts).run('--keep-going')).ran, Object.keys(scripts));
});

test("a command gets a private folder and a small fixed environment, not the user's", async () => {
  const rig = commands(
    { a: 'test -z "$(ls -A . "$HOME" | grep -v : )"; env > o; echo \'{"a": 1.5, "b": NaN}\' > "$GRAFTLINE_METRICS"' },
    'env: {MINE: 1e-5}, ',
  );
  rig.env.LEAK = 'yes';
  const report = await rig.run();
  const env = Object.fromEntries(
    report
      .text('a')
      .trim()
      .split('\n')
      .map((line) => line.split('=')),
  );
  assert.deepEqual(
    [env.LEAK, env.OLDPWD, env.MINE, env.LC_ALL, env.GRAFTLINE_CPUS, env.CUDA_VISIBLE_DEVICES],
    [undefined, undefined, '1e-5', 'C.UTF-8', '1', ''],
  );
  assert.ok(env.HOME.startsWith(rig.path('artifacts')));
  assert.deepEqual(report.job('a').metrics, { a: 1.5, b: null });
});

test("a command's shell is as a new bash would be, whatever the job before did to its own", async () => {
  const state = [
    'x=é; echo ${#x} $# "${0##*/}" $BASH_SUBSHELL $((BASHPID == $$)) $((SECONDS < 30))',
    'set -o; shopt; trap -p; umask; declare -F; hash; alias; compgen -v | grep -v ^BASH_; grep ^Sig[BI] /proc/self/status; ls /proc/self/fd',
  ];
  const stages = `stages:
    first: {outputs: {out: o}, run: 'x=1; f() { :; }; shopt -s extglob; umask 077; trap "" HUP; touch o'}
    state: {inputs: {after: $first.out}, outputs: {out: o}, run: '{ ${state.join('; ')}; } > o'}`;
  const forked = await new Rig(stages).run('--jobs', '1');
  // With a prelude, the shell is loaded anew.
  const loaded = await new Rig(stages, { 'graftline.site.yaml': 'prelude: shopt -s nullglob; enable -n hash' }).run();
  assert.match(forked.text('state'), /^1 0 command\.sh 0 1 1\n/);
  assert.equal(forked.text('state'), loaded.text('state'));
});

test('processes left behind are ended before outputs are hashed, but a pipe is written to its end', async () => {
  const rig = commands(
    {
      background:
        'echo whole > o; (sleep 100; echo late >> o) & echo $! >> "$T/pids"; setsid sleep 100 & echo $! >> "$T/pids"; timeout 100 sleep 100 & echo $! >> "$T/pids"',
      pipe: 'sleep 100 & seq 3 > >(cat > all; sleep 0.2 < all; gzip < all > o)',
    },
    '<<: *steered, ',
  );
  const report = await rig.run();
  assert.deepEqual(rig.notes('pids').map(Number).map(isAlive), [false, false, false]);
  assert.equal(report.text('background'), 'whole\n');
  assert.equal(gunzipSync(readFileSync(report.job('pipe').outputs.out)).toString(), '1\n2\n3\n');
});

test('a secret is passed through, unkeyed, masked and never stored', async () => {
  const rig = commands(
    {
      good: 'printf %s "${TOKEN:0:4}"; sleep 0.1; echo "${TOKEN:4} is it"; echo "${#TOKEN}" > o; echo "{\\"t\\": \\"$TOKEN\\"}" > "$GRAFTLINE_METRICS"',
      bad: 'echo "oops $TOKEN" >&2; printf "last $TOKEN"; exit 3',
    },
    'secrets: [TOKEN], ',
  );
  assert.match(await rig.refusal(), /needs the secret TOKEN/);
  rig.env.TOKEN = 'hunter2-secret';
  const report = await rig.fail('--keep-going');
  assert.deepEqual([report.text('good'), rig.read('artifacts/p/good/default/job.log')], ['14\n', '*** is it\n']);
  assert.match(report.stderr, /oops \*\*\*\n.*last \*\*\*/);
  const files = readdirSync(rig.path('artifacts'), { recursive: true }).map((name) =>
    join(rig.path('artifacts'), String(name)),
  );
  assert.deepEqual(
    files.filter((path) => statSync(path).isFile() && readFileSync(path).includes('hunter2')),
    [],
  );
  rig.env.TOKEN = undefined;
  assert.deepEqual((await rig.run('good')).ran, []);
});

test('a failed job shows the end of its log, and a line that re-enters its folder', async () => {
  const rig = commands({ a: 'echo partial > o; seq 100; exit 3' }, 'with: {word: hello}, ');
  const { stderr } = await rig.fail();
  assert.match(stderr, /failed +a: exit code 3\n {2}\| 86\n[\s\S]*\| 100\n/);
  const line = /variables: (.*)/.exec(stderr)?.[1] ?? '';
  const { stdout } = await execa('bash', ['-c', line], { cwd: rig.folder, input: 'echo $word; cat "$out"' });
  assert.equal(stdout, 'hello\npartial');
  assert.deepEqual(readdirSync(rig.path('artifacts/p/a/default')), ['failed.log']);
});

test('a job that writes into an output that is no folder is told of the slash', async () => {
  const rig = new Rig(`stages: {a: {outputs: {model: model}, run: 'echo > "$model/weights"'}}`);
  assert.match((await rig.fail()).stderr, /hint: .* end it with a slash: "model: model\/"/);
  rig.edit('model: model', 'model: model/');
  assert.deepEqual((await rig.run()).ran, ['a']);
});

test("Python's hashes have a fixed seed, unless env gives another", async () => {
  const stage = `outputs: {out: o}, run: 'echo $PYTHONHASHSEED > o'`;
  const report = await new Rig(`stages: {a: {${stage}}, b: {env: {PYTHONHASHSEED: 7}, ${stage}}}`).run();
  assert.deepEqual([report.text('a'), report.text('b')], ['0\n', '7\n']);
});

test('a prelude that exits with 0 is no success of the job', async () => {
  const rig = new Rig('stages: {a: {env: {PATH: /usr/bin}, run: "true"}}', {
    'graftline.site.yaml': 'prelude: exit 0',
  });
  assert.equal((await rig.fail()).job('a').reason, 'it ended before it could start or finish');
});

test('the wrapper is safe to start twice', async () => {
  const rig = new Rig(
    `stages: {a: {files: [code], outputs: {out: d/}, run: 'echo x >> d/o; echo x >> code; mkdir scratch; echo try; exit 1'}}`,
    { code: '' },
  );
  const wrapper = rig.path(/bash (\S+) --shell/.exec((await rig.fail()).stderr)?.[1] ?? '');
  assert.equal((await execa('bash', [wrapper], { reject: false })).exitCode, 1);
  const read = (name: string) => readFileSync(join(dirname(wrapper), name), 'utf8');
  assert.deepEqual(['run/d/o', 'run/code', 'job.log'].map(read), ['x\n', 'x\n', 'try\ntry\n']);
  // The launcher writes the status, in place of any from an earlier start.
  writeFileSync(join(dirname(wrapper), 'status'), '0\n');
  const launcher = new Launcher(startingEnvironment());
  await launcher.run(dirname(wrapper));
  await launcher.close();
  assert.deepEqual(['run/d/o', 'run/code', 'job.log', 'status'].map(read), ['x\n', 'x\n', 'try\ntry\ntry\n', '1\n']);
});

test('a checkpoint survives failed attempts of its key, and is offered to no other', async () => {
  const rig = commands(
    { a: 'echo x >> "$GRAFTLINE_CHECKPOINT/n"; cat "$GRAFTLINE_CHECKPOINT/n" >> o; test $(wc -l < o) = 2' },
    'with: {v: 1}, ',
  );
  await rig.fail();
  rig.edit('v: 1', 'v: 2');
  await rig.fail();
  rig.edit('v: 2', 'v: 1');
  assert.equal((await rig.run()).text('a'), 'x\nx\n');
});

test('a job past its time is no success, even if it exits with 0', async () => {
  const rig = commands({ a: "trap 'exit 0' TERM; echo partial > o; sleep 100 & wait" }, 'resources: {time: 0.3s}, ');
  assert.match((await rig.fail()).job('a').reason, /past its limit of 0\.3s/);
  assert.deepEqual((await rig.status()).with('stale'), ['a']);
});

const MODULE = `
import { readFileSync, writeFileSync } from 'node:fs';
import { defineStage, InputError } from 'graftline';
import { suffix } from 'tiny';
import { shout } from './helper.js';
console.log('loading');
export default defineStage({
  name: 'my/shout', version: 1, description: '',
  inputs: { text: { kind: 'file', description: '' } },
  settings: { times: { type: 'integer', default: 1, description: '' } },
  outputs: { out: { kind: 'file', description: '' } },
  async run(job) {
    const text: string = readFileSync(job.inputs.text, 'utf8');
    if (text === '') throw new InputError(job.inputs.text + ':1: the file is empty');
    job.warn('loud');
    job.provenance({ engine: 'none' });
    job.progress({ done: 1, total: 4, detail: 'step 1, loss 3.41' });
    await new Promise((done) => setTimeout(done, process.env.SLOW ? 1200 : 0));
    writeFileSync(job.outputs.out, shout(text).repeat(job.settings.times) + suffix + (process.env.LEAK ?? ''));
    return { letters: text.length };
  },
});`;

function withModule(fields = ''): Rig {
  return new Rig(`stages: {a: {uses: ./shout.ts, inputs: {text: in.txt}${fields}}}`, {
    'shout.ts': MODULE,
    'helper.ts': 'export const shout = (text: string): string => text.toUpperCase();',
    'node_modules/tiny/package.json': '{"name": "tiny", "version": "1.0.0", "type": "module", "main": "index.js"}',
    'node_modules/tiny/index.js': "export const suffix = '!';",
    'in.txt': 'hi',
  });
}

test("a user's stage is keyed by its local imports, its packages' versions and its defaults", async () => {
  const rig = withModule();
  rig.env.LEAK = 'leak';
  const report = await rig.run();
  assert.deepEqual([report.text('a'), report.job('a').metrics], ['HI!', { letters: 2 }]);
  assert.match(report.stderr, /warning: a: loud/);
  assert.equal(JSON.parse(rig.read('artifacts/p/a/default/job.json')).provenance.engine, 'none');
  rig.edit('inputs:', 'with: {times: 1}, inputs:');
  assert.deepEqual((await rig.status()).with('cached'), ['a']);
  rig.edit('Upper', 'Lower', 'helper.ts');
  rig.edit('1.0.0', '1.1.0', 'node_modules/tiny/package.json');
  assert.equal((await rig.status()).job('a').reason, 'helper.ts changed; package tiny 1.0.0 -> 1.1.0');
  rig.edit('=>', '=> =>', 'helper.ts');
  assert.match(await rig.refusal(), /cannot use \.\/shout\.ts: helper\.ts:1:/);
});

test("an InputError is shown alone, with the user's own file name", async () => {
  const rig = withModule();
  rig.write('in.txt', '');
  const { stderr } = await rig.fail();
  assert.match(stderr, /failed +a: in\.txt:1: the file is empty\n0 ran/);
});

test('a terminal gets live progress, and a run ends with its scores', async () => {
  const rig = withModule(', env: {SLOW: 1}');
  const terminal = 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]))';
  const env = { ...rig.env, TERM: 'xterm' };
  const { stdout } = await execa('python3', ['-c', terminal, process.execPath, MAIN, 'run', 'p.yaml'], {
    cwd: rig.folder,
    env,
    stdin: 'ignore',
  });
  assert.match(stdout, /0 of 1 jobs done[\s\S]*25%, step 1, loss 3\.41[\s\S]*ran +a in [\s\S]*a\.letters +2/);
});
