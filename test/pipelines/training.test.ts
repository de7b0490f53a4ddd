import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { hardwareOf } from '../../stages/engine/devices.js';
import { isAlive, Rig, until } from '../runner/rig.js';

const pipeline = (cpus) => `
  stages:
    data: {uses: corpus/generate, with: {pairs: 1200, test_pairs: 40}}
    train:
      uses: model/train
      inputs: {corpus: $data.train, dev: $data.dev}
      with: {layers: 1, width: 32, batch_tokens: 300, epochs: 16}
      resources: {cpus: ${cpus}}
`;

const weightsOf = (report) => readFileSync(join(report.job('train').outputs.model, 'model.safetensors'));
const childrenOf = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [])
    .map(Number);
const logOf = async (rig) => (await rig.start('logs', 'p.yaml', 'train')).stdout;

/** Starts a run, and waits until its training has logged something that matches. */
async function untilLogged(rig, pattern) {
  const run = rig.start('run', 'p.yaml');
  const logs = () => globSync('artifacts/.store/work/*/job.log', { cwd: rig.folder }).map((path) => rig.read(path));
  await until(() => logs().some((log) => pattern.test(log)), String(pattern));
  return { run, jobs: childrenOf(run.pid) };
}

test('training that is stopped by Ctrl-C, then by SIGKILL, ends with the weights of an unbroken run', async () => {
  const unbroken = weightsOf(await new Rig(pipeline(1)).run());
  const rig = new Rig(pipeline(1));

  const first = await untilLogged(rig, /dev_bleu/);
  first.run.kill('SIGINT');
  assert.equal((await first.run).exitCode, 130);
  assert.deepEqual(first.jobs.filter(isAlive), []);
  const [, saved] = /saved a checkpoint at step (\d+)/.exec(await logOf(rig)) ?? assert.fail('nothing was saved');

  const second = await untilLogged(rig, new RegExp(`resumed from step ${saved}\\n.*dev_bleu`));
  for (const pid of [...second.jobs, second.run.pid]) process.kill(pid, 'SIGKILL');
  await second.run;
  await until(() => !second.jobs.some(isAlive), 'the job to die');

  assert.ok(weightsOf(await rig.run()).equals(unbroken));
  assert.match(await logOf(rig), /resumed from step/);
});

const skip = hardwareOf('cpu')[0].bfloat16 && availableParallelism() > 1 ? false : 'needs bfloat16 and two cores';

test('in mixed precision, the weights do not depend on the number of cores', { skip }, async () => {
  const wide = (cpus) => pipeline(cpus).replace(/width: 32.*}/, 'width: 256, max_steps: 4}');
  assert.ok(weightsOf(await new Rig(wide(1)).run()).equals(weightsOf(await new Rig(wide(2)).run())));
});
