import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { Rig } from '../../runner/rig.js';
import { runStage, scratch } from '../harness.js';
import { marianFiles } from './tiny-marian.js';

const NAME = 'lab/tiny-de-en';
const [OLD, NEW] = ['a', 'b'].map((digit) => digit.repeat(40));
const commits = {
  [OLD]: await marianFiles(),
  [NEW]: await marianFiles(({ weights }) => weights.final_logits_bias.data.fill(1)),
};
const PROXY_NAMES = ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY', 'no_proxy', 'NO_PROXY'];
for (const name of PROXY_NAMES) delete process.env[name];

function entryOf([path, bytes]) {
  const oid = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  const lfs = path.endsWith('.json') ? undefined : { oid: createHash('sha256').update(bytes).digest('hex') };
  return { type: 'file', path, size: bytes.length, oid, lfs };
}

/** A hub on the loopback address with an empty cache, which this process and its children then use. */
async function serve(t, { held = commits, token = '', send = (response, bytes) => response.end(bytes) } = {}) {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    const path = request.url.split('?')[0];
    asked.push(path);
    if (token && request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    const answers = new Map([[`/api/models/${NAME}/revision/main`, JSON.stringify({ sha: NEW })]]);
    for (const [commit, files] of Object.entries(held)) {
      answers.set(`/api/models/${NAME}/tree/${commit}`, JSON.stringify(Object.entries(files).map(entryOf)));
      for (const [name, bytes] of Object.entries(files)) answers.set(`/${NAME}/resolve/${commit}/${name}`, bytes);
    }
    if (!answers.has(path)) return response.writeHead(404).end();
    return path.endsWith('.safetensors') ? send(response, answers.get(path), request) : response.end(answers.get(path));
  }).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const cache = scratch();
  const { port } = server.address();
  Object.assign(process.env, { HF_ENDPOINT: `http://127.0.0.1:${port}/`, HF_HUB_CACHE: cache, HF_TOKEN: '' });
  return { asked, port, cache: join(cache, 'models--lab--tiny-de-en') };
}

const take = (revision = OLD, name = NAME) => runStage('model/import', {}, { name, revision });
const weightsIn = (folder) => readFileSync(join(folder, 'model.safetensors'));

test('only a commit is taken and cached; for a branch or no revision, the job names the commit', async (t) => {
  await serve(t);
  const rig = new Rig(`stages: {opus: {uses: model/import, with: {name: ${NAME}}}}`);
  assert.match((await rig.fail()).stderr, new RegExp(`write revision: ${NEW}`));
  await assert.rejects(take('main'), new RegExp(`For main as it is now, write revision: ${NEW}`));
  rig.edit(NAME, `${NAME}, revision: ${OLD}`);
  const old = weightsIn((await rig.run()).job('opus').outputs.model);
  assert.deepEqual(old, weightsIn((await runStage('model/import', { folder: scratch(commits[OLD]) })).outputs.model));
  assert.deepEqual((await rig.run()).ran, []);
  rig.edit(OLD, NEW);
  assert.notDeepEqual(weightsIn((await rig.run()).job('opus').outputs.model), old);
  rig.edit(`name: ${NAME}, `, '');
  assert.match(await rig.refusal(), /either a name or a folder/);
});

test("what the hub's cache holds needs no network, and is not used once it has changed", async (t) => {
  const { asked, cache } = await serve(t);
  await Promise.all([take(), take()]);
  asked.length = 0;
  await take(OLD.toUpperCase());
  assert.deepEqual(asked, []);
  writeFileSync(join(cache, 'snapshots', OLD, 'tokenizer_config.json'), '{}');
  await assert.rejects(take(), /is no longer the tokenizer_config.json of lab\/tiny-de-en/);
});

test('a model of another kind is refused before its weights are fetched', async (t) => {
  const bert = await marianFiles(({ config }) => Object.assign(config, { model_type: 'bert' }));
  const { asked } = await serve(t, { held: { [OLD]: bert } });
  await assert.rejects(take(), /lab\/tiny-de-en cannot be imported: config.json has model_type "bert"/);
  assert.deepEqual(asked, [`/api/models/${NAME}/tree/${OLD}`, `/${NAME}/resolve/${OLD}/config.json`]);
});

test('a download that is damaged or breaks off leaves nothing in the cache', async (t) => {
  for (const [send, message] of [
    [(response, bytes) => response.end(Buffer.from(bytes).fill(7, 2000, 2001)), /model.safetensors arrived damaged/],
    [(response, bytes) => response.write(bytes.subarray(0, 100), () => response.destroy()), /failed 3 times/],
  ]) {
    const { cache } = await serve(t, { send });
    await assert.rejects(take(), message);
    const { lfs } = entryOf(['model.safetensors', commits[OLD]['model.safetensors']]);
    assert.deepEqual(
      readdirSync(join(cache, 'blobs')).filter((name) => name.startsWith(lfs.oid)),
      [],
    );
  }
});

test('an interrupted download goes on in the next attempt, from where it was', async (t) => {
  const stop = new AbortController();
  const ranges: string[] = [];
  const send = (response, bytes, { headers }) =>
    ranges.push(headers.range) > 1
      ? response.writeHead(206).end(bytes.subarray(1000))
      : response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, 1000));
  await serve(t, { send });
  const checkpoint = scratch();
  const attempt = (job) => runStage('model/import', {}, { name: NAME, revision: OLD }, { checkpoint, ...job });
  const progress = ({ done }) => ranges.length > 0 && done === 1000 && stop.abort();
  await assert.rejects(attempt({ signal: stop.signal, progress }), { name: 'AbortError' });
  const { outputs } = await attempt({});
  assert.deepEqual([ranges, readdirSync(checkpoint)], [[undefined, 'bytes=1000-'], []]);
  assert.deepEqual(weightsIn(outputs.model), weightsIn((await take()).outputs.model));
});

test('a private model needs HF_TOKEN, and a wrong name or commit is explained', async (t) => {
  await serve(t, { token: 'hf_test' });
  await assert.rejects(take(), /answered 401.*HF_TOKEN/);
  process.env.HF_TOKEN = 'hf_test';
  await take();
  await assert.rejects(take(OLD, 'lab/other'), /lab\/other at a+ could not be fetched .* answered 404. Check the name/);
});

test('HTTP_PROXY is followed', async (t) => {
  const { port } = await serve(t);
  let tunnels = 0;
  const proxy = createServer().listen(0, '127.0.0.1');
  proxy.on('connect', (_, socket) => {
    tunnels++;
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(connect(port, '127.0.0.1'))
      .pipe(socket);
  });
  t.after(() => proxy.close());
  await once(proxy, 'listening');
  const rig = new Rig('');
  rig.env.HTTP_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  await rig.expect(0, 'stage', 'model/import', '--name', NAME, '--revision', OLD, '-o', 'out');
  assert.ok(tunnels > 0);
});
