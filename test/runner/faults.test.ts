import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { test } from 'node:test';
import Sqlite from 'better-sqlite3';
import { execa } from 'execa';
import { membersOf } from '../../runner/execute/processes.js';
import { Claims } from '../../runner/store/claims.js';
import { journalModeFor } from '../../runner/store/database.js';
import { Layout } from '../../runner/store/layout.js';
import { hold, isAlive, MAIN, Report, Rig, until } from './rig.js';

const DATABASE = 'artifacts/.store/cache.db';

const HELD = `
  stages:
    done: {outputs: {out: o}, run: echo done > o}
    slow:
      <<: *steered
      inputs: {x: $done.out}
      outputs: {out: o}
      run: |
        echo x >> "$GRAFTLINE_CHECKPOINT/tries"; echo partial > o
        ${hold('slow')}
        echo $(wc -l < "$GRAFTLINE_CHECKPOINT/tries") $RANDOM > o
    after: {inputs: {x: $slow.out}, outputs: {out: o}, run: cp "$x" o}`;

function spoken(run: ReturnType<Rig['start']>): () => string {
  let text = '';
  run.stderr.on('data', (chunk) => {
    text += chunk;
  });
  return () => text;
}

test('Ctrl-C lets a program save, leaves no process, and keeps nothing partial', async () => {
  const rig = new Rig(
    `
    stages:
      a:
        <<: *steered
        files: [train.sh]
        outputs: {out: o}
        run: |
          echo partial > o
          if test -e "$GRAFTLINE_CHECKPOINT/saved"; then echo resumed > o; else timeout 200 bash train.sh; fi`,
    {
      'train.sh': `trap 'trap "" TERM; sleep 0.3; touch "$GRAFTLINE_CHECKPOINT/saved"; exit 0' TERM\nsetsid sleep 200 & echo $! > "$T/pid"\n${hold('a')}`,
    },
  );
  const run = rig.start('run', 'p.yaml');
  const shell = await rig.reached('a');
  run.kill('SIGINT');
  assert.equal((await run).exitCode, 130);
  assert.deepEqual([shell, Number(rig.notes('pid')[0])].map(isAlive), [false, false]);
  assert.equal((await rig.run()).text('a'), 'resumed\n');
});

test("Ctrl-C aborts a stage's signal and waits for it", async () => {
  const rig = new Rig('stages: {a: {<<: *steered, uses: ./train.ts}}', {
    'train.ts': `
      import { existsSync, writeFileSync } from 'node:fs';
      import { setTimeout as sleep } from 'node:timers/promises';
      export default { async run({ signal, checkpoint }) {
        if (existsSync(checkpoint + '/saved')) return { resumed: 1 };
        writeFileSync(process.env.T + '/a.reached', process.pid + '\\n');
        while (!signal.aborted) await sleep(10);
        await sleep(200);
        writeFileSync(checkpoint + '/saved', '');
        signal.throwIfAborted();
      } };`,
  });
  const run = rig.start('run', 'p.yaml');
  await rig.reached('a');
  run.kill('SIGINT');
  assert.equal((await run).exitCode, 130);
  assert.deepEqual((await rig.run()).job('a').metrics, { resumed: 1 });
});

test('a job that ignores Ctrl-C is killed after its grace, or by a second one', async () => {
  for (const grace of ['0.2s', '1h']) {
    const rig = new Rig(`stages: {a: {<<: *steered, run: 'trap "" TERM; ${hold('a')}'}}`, {
      'graftline.site.yaml': `grace: ${grace}`,
    });
    const run = rig.start('run', 'p.yaml');
    const shell = await rig.reached('a');
    run.kill('SIGINT');
    const again = setInterval(() => grace === '1h' && run.kill('SIGINT'), 400);
    await run;
    clearInterval(again);
    assert.ok(!isAlive(shell));
  }
});

test('when the runner is killed its jobs die too, and the next run resumes unaided', async () => {
  const rig = new Rig(HELD);
  const run = rig.start('run', 'p.yaml');
  const shell = await rig.reached('slow');
  run.kill('SIGKILL');
  await until(() => !isAlive(shell), 'the job to die');
  assert.equal((await rig.status()).job('slow').reason, 'the last attempt did not finish');
  rig.release('slow');
  const report = await rig.run();
  assert.deepEqual(report.ran, ['slow', 'after']);
  assert.match(report.text('after'), /^2 /);
  assert.match((await rig.expect(0, 'history')).stdout, /succeeded.*\n.*killed/);
});

test('a job that outlives the runner and its guardian is ended before its successor starts', async () => {
  // It starts no program, so no process of it shows the job's mark.
  const rig = new Rig(HELD.replace('sleep 0.02', 'read -t 0.02 <> <(:) || :'));
  const run = rig.start('run', 'p.yaml');
  const shell = await rig.reached('slow');
  const children = readFileSync(`/proc/${run.pid}/task/${run.pid}/children`, 'utf8').trim().split(' ');
  const guardian = children.find((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('guardian'));
  process.kill(Number(guardian), 'SIGKILL');
  run.kill('SIGKILL');
  await run;
  assert.ok(isAlive(shell));
  const next = rig.run();
  await rig.reached('slow', 2);
  assert.ok(!isAlive(shell));
  rig.release('slow');
  await next;
  assert.deepEqual(membersOf({ mark: `T=${rig.control}` }), []);
});

test('a job that signals its whole group fails alone, and the next job starts as usual', async () => {
  const rig = new Rig(`
    stages:
      term: {run: kill 0}
      kill: {run: kill -9 0}
      wrapper: {run: 'kill -9 $PPID'}
      sound: {outputs: {out: o}, run: 'trap -p > o; (timeout --preserve-status 0.01 sleep 100 || echo $? >> o)'}`);
  const { stdout, stderr } = await rig.expect(1, 'run', 'p.yaml', '--json', '--keep-going', '--jobs', '1');
  const report = new Report(stdout, stderr);
  assert.deepEqual(
    ['term', 'kill', 'wrapper'].map((name) => report.job(name).reason),
    ['it was stopped by a signal', 'it was killed by SIGKILL', 'it was killed by SIGKILL'],
  );
  assert.match(report.text('sound'), /^143$/m);
  assert.doesNotMatch(report.text('sound'), /SIG(TERM|INT)/);
});

test('a second run waits and reuses, and commands that read work meanwhile', async () => {
  const rig = new Rig(HELD);
  const first = rig.run();
  await rig.reached('slow');
  const second = rig.start('run', 'p.yaml', '--json');
  const said = spoken(second);
  await until(() => said().includes('is building it'), 'the second run to wait');
  assert.match((await rig.status()).job('slow').reason, /running now in process \d+/);
  await rig.expect(0, 'gc', '--yes');
  await rig.expect(0, 'verify');
  rig.release('slow');
  const [one, two] = [await first, new Report((await second).stdout, '')];
  assert.equal(rig.notes('slow.reached').length, 1);
  assert.deepEqual([two.job('slow').status, two.text('after')], ['cached', one.text('after')]);
});

test('a waiting run takes over when the builder is killed', async () => {
  const rig = new Rig(HELD);
  const first = rig.start('run', 'p.yaml');
  await rig.reached('slow');
  const second = rig.start('run', 'p.yaml');
  const said = spoken(second);
  await until(() => said().includes('is building it'), 'the second run to wait');
  first.kill('SIGKILL');
  await rig.reached('slow', 2);
  rig.release('slow');
  assert.equal((await second).exitCode, 0, said());
});

test('several runs at once on a new store build each key once and agree', async () => {
  const rig = new Rig(`
    axes: {n: [1, 2, 3, 4, 5, 6, 7, 8]}
    stages:
      a: {<<: *steered, with: {n: $axes.n}, outputs: {out: o}, run: echo $n >> "$T/built"; echo $RANDOM$$ > o}
      all: {inputs: {x: $a.out@n=*}, outputs: {out: o}, run: cat "$x"/* > o}`);
  const reports = await Promise.all([1, 2, 3, 4].map(() => rig.run()));
  assert.equal(rig.notes('built').length, 8);
  assert.equal(new Set(reports.map((report) => report.text('all'))).size, 1);
});

test("another machine's claim holds while its heart beats, and no longer", () => {
  const layout = new Layout(new Rig('').path('artifacts'));
  const claims = new Claims(layout);
  claims.enter();
  const sign = `${layout.folder('live')}/elsewhere-1-1-1`;
  writeFileSync(sign, '');
  symlinkSync('elsewhere-1-1-1', `${layout.folder('claims')}/key`);
  assert.equal(claims.take('key'), 'elsewhere-1-1-1');
  utimesSync(sign, 1, 1);
  assert.equal(claims.take('key'), undefined);
  assert.deepEqual([claims.holder('key'), readdirSync(layout.folder('claims'))], [claims.me, ['key']]);
  claims.leave();
});

test('WAL is not used on a network file system', () => {
  assert.deepEqual([0xef53, 0x6969, 0xff534d42, 0xff534d42 | 0, 0x0bd00bd0].map(journalModeFor), [
    'wal',
    'delete',
    'delete',
    'delete',
    'delete',
  ]);
});

const DAMAGE: Record<string, (path: string) => void> = {
  lost: (path) => rmSync(path),
  emptied: (path) => writeFileSync(path, ''),
  overwritten: (path) => writeFileSync(path, 'no database at all '.repeat(500)),
  'cut short': (path) => writeFileSync(path, readFileSync(path).subarray(0, 9000)),
  'damaged within': (path) => writeFileSync(path, readFileSync(path).fill(0xab, 4096)),
  'altered in a record': (path) =>
    new Sqlite(path).exec(`UPDATE results SET manifest = replace(manifest, '"score":1', '"score":9')`).close(),
};

for (const [how, harm] of Object.entries(DAMAGE)) {
  test(`a database that is ${how} loses no result and serves no wrong one`, async () => {
    const rig = new Rig(
      `stages: {a: {outputs: {out: o}, run: 'echo $RANDOM > o; echo {\\"score\\":1} > "$GRAFTLINE_METRICS"'}}`,
    );
    const before = await rig.run();
    harm(rig.path(DATABASE));
    const after = await rig.run();
    assert.deepEqual([after.ran, after.text('a'), after.job('a').metrics], [[], before.text('a'), { score: 1 }]);
  });
}

test('a database lost during a run neither doubles a job nor loses its result', async () => {
  const rig = new Rig(HELD);
  const first = rig.run();
  await rig.reached('slow');
  for (const suffix of ['', '-wal', '-shm']) rmSync(rig.path(DATABASE + suffix));
  const second = rig.start('run', 'p.yaml');
  const said = spoken(second);
  await until(() => said().includes('is building it'), 'the second run to wait');
  rig.release('slow');
  await Promise.all([first, second]);
  assert.deepEqual([(await rig.run()).ran, rig.notes('slow.reached').length], [[], 1]);
});

test('a store of a later format is refused, not rebuilt', async () => {
  const rig = new Rig(`stages: {a: {run: 'true'}}`);
  await rig.run();
  new Sqlite(rig.path(DATABASE)).exec('PRAGMA user_version = 99').close();
  assert.match(await rig.refusal(), /written by a later Graftline/);
  assert.ok(!existsSync(rig.path(`${DATABASE}.damaged`)));
});

test('a full disk keeps finished results, serves no cut one, and is named', async (t) => {
  const rig = new Rig(`
    stages:
      small: {outputs: {out: o}, run: echo small > o}
      large: {inputs: {x: $small.out}, outputs: {out: o}, run: head -c 3000000 /dev/zero > o || true}`);
  mkdirSync(rig.path('artifacts'));
  // A small disk of its own, in a mount namespace that ends with the script.
  const inNamespace = (script: string) =>
    execa(
      'unshare',
      [
        '--map-root-user',
        '--mount',
        'bash',
        '-c',
        `mount -t tmpfs -o size=4m tmpfs artifacts || exit; ${script}`,
        process.execPath,
        MAIN,
      ],
      { cwd: rig.folder, env: rig.env, reject: false },
    );
  if ((await inNamespace('true')).failed) return t.skip('this system lets no user mount a small disk');
  const { stderr } = await inNamespace(`
    head -c 2000000 /dev/zero > artifacts/filler
    "$0" "$1" run p.yaml --json > full.json
    cat /dev/zero > artifacts/more
    "$0" "$1" status p.yaml --json > status.json
    "$0" "$1" run p.yaml 2> refused.txt
    rm artifacts/filler artifacts/more
    "$0" "$1" run p.yaml --json > freed.json
    wc -c < artifacts/p/large/default/o > size.txt`);
  const [full, status, freed] = ['full', 'status', 'freed'].map(
    (name) => new Report(rig.read(`${name}.json`) || assert.fail(stderr), ''),
  );
  assert.match(full.job('large').reason, /the disk is full/);
  assert.match(rig.read('refused.txt'), /the disk is full/);
  assert.deepEqual([status.with('cached'), freed.ran, rig.read('size.txt').trim()], [['small'], ['large'], '3000000']);
});
