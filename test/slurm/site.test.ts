import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseAcceptance } from '../../runner/execute/slurm/commands.js';
import { requestFor } from '../../runner/execute/slurm/request.js';
import { DEFAULT_SITE } from '../../runner/read/site.js';
import { StandIn } from './stand-in.js';

const ONE = "stages: {train: {resources: {gpus: 2, memory: 4G}, run: 'true'}}";

test("every mistake in the site's slurm section is reported, and nothing is submitted", async () => {
  const rig = new StandIn(
    ONE,
    'partiton: a, max_jobs: 0, sbatch: [-p, --qos=a --hold, --array=1-3, --cpus-per-task=2], stages: {train: {memory: 4}}',
  );
  const message = await rig.refusal();
  for (const pattern of [
    /site\.yaml:2:\d+: unknown key "partiton".*"partition"/,
    /"max_jobs" must be a whole number from 1/,
    /one long option.*not -p/,
    /one long option.*not --qos=a --hold/,
    /--array cannot be given/,
    /write "cpus: N"/,
    /"memory" must be a size/,
  ])
    assert.match(message, pattern);
  rig.setSite('');
  assert.match(await rig.refusal('--executor', 'slurn'), /did you mean "slurm"/);
  assert.equal(rig.submissions, 0);
});

test("raw arguments take the place of the run's own, and a misspelt stage gets a warning", async () => {
  const rig = new StandIn(ONE, 'sbatch: [--mem-per-cpu=2G, --gres=scratch:10G], gpu_type: a100, local: [trian]');
  assert.match((await rig.run('--detach')).stderr, /"trian" is no stage of this pipeline; did you mean "train"/);
  assert.deepEqual([rig.argument(1, 'mem'), rig.argument(1, 'gres')], ['', 'scratch:10G,gpu:a100:2']);
});

test('a job never gets less than it asks for, and a long limit is not padded', () => {
  const amounts = fc.record({ memory: fc.integer({ min: 1, max: 2 ** 42 }), time: fc.integer({ min: 1, max: 1e6 }) });
  const property = fc.property(amounts, (resources) => {
    const request = requestFor(DEFAULT_SITE, { resources });
    const [megabytes, minutes] = [/--mem=(\d+)M/, /--time=(\d+)/].map((at) =>
      Number(at.exec(request.arguments.join())?.[1]),
    );
    assert.ok(megabytes * 2 ** 20 >= resources.memory && (megabytes - 1) * 2 ** 20 < resources.memory);
    if (resources.time >= 600) assert.equal(minutes, Math.ceil(resources.time / 60));
    else assert.ok(request.time === resources.time && minutes * 60 - DEFAULT_SITE.grace - 60 >= resources.time);
  });
  fc.assert(property, { seed: 1 });
});

test("sbatch's answer is found among any other lines", () => {
  const chatter = fc.array(fc.string().map((text) => `note ${text}`));
  const cluster = fc.option(fc.stringMatching(/^[a-z][\w-]*$/), { nil: undefined });
  const property = fc.property(chatter, fc.nat(), cluster, chatter, (before, id, name, after) => {
    const found = parseAcceptance([...before, name ? `${id};${name}` : id, ...after].join('\n'));
    assert.deepEqual([found.id, found.cluster], [String(id), name]);
  });
  fc.assert(property, { seed: 1 });
});
