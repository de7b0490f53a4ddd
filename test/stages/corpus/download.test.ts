import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type TestContext, test } from 'node:test';
import { assertPinned, runStage, scratch } from '../harness.js';

const BODY = Buffer.from('Ja.\tYes.\n'.repeat(5000));
const sha256 = createHash('sha256').update(BODY).digest('hex');

/** Starts a server on the loopback address for one test, and gives the URL of a file on it. */
async function serve(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/pairs.tsv`;
}

test('a file is fetched through a redirect, and its checksum may be in capitals', async (t) => {
  const url = await serve(t, (request, response) =>
    request.url === '/moved' ? response.end(BODY) : response.writeHead(302, { location: '/moved' }).end(),
  );
  const result = await runStage('corpus/download', {}, { url, sha256: sha256.toUpperCase() });
  assert.deepEqual(readFileSync(result.outputs.file), BODY);
  assertPinned(result, 'v1 d85b04a7d116');
});

test('other content is refused with both checksums, and none of it is kept', async (t) => {
  const url = await serve(t, (_, response) => response.end('<html>Please sign in</html>'));
  const [checkpoint, output] = [scratch(), join(scratch(), 'file')];
  const message = new RegExp(`the 27 bytes that arrived have the SHA-256 [0-9a-f]{64}, but \`sha256\` is ${sha256}`);
  await assert.rejects(
    runStage('corpus/download', {}, { url, sha256 }, { checkpoint, outputs: { file: output } }),
    message,
  );
  assert.deepEqual([readdirSync(checkpoint), existsSync(output)], [[], false]);
});

test('a download that breaks off goes on from where it was', async (t) => {
  let breakOff = () => {};
  const ranges: (string | undefined)[] = [];
  const url = await serve(t, (request, response) => {
    if (ranges.push(request.headers.range) > 1) return response.writeHead(206).end(BODY.subarray(1000));
    breakOff = () => request.socket.destroy();
    response.writeHead(200, { 'content-length': BODY.length }).write(BODY.subarray(0, 1000));
  });
  const result = await runStage('corpus/download', {}, { url, sha256 }, { progress: () => breakOff() });
  assert.deepEqual([ranges, readFileSync(result.outputs.file)], [[undefined, 'bytes=1000-'], BODY]);
});

test("an earlier attempt's part is replaced when the server ignores ranges, and used when it is whole", async (t) => {
  for (const [held, status] of [
    [BODY.subarray(0, 10), 200],
    [BODY, 416],
  ] as const) {
    const url = await serve(t, (_, response) => response.writeHead(status).end(status === 200 ? BODY : ''));
    const result = await runStage('corpus/download', {}, { url, sha256 }, { checkpoint: scratch({ download: held }) });
    assert.deepEqual(readFileSync(result.outputs.file), BODY);
  }
});

test('a busy server is asked again, and a missing file is not', async (t) => {
  for (const [status, attempts, message] of [
    [503, 3, /failed 3 times.*503/],
    [404, 1, /answered 404 Not Found/],
  ] as const) {
    let requests = 0;
    const url = await serve(t, (_, response) => response.writeHead(status).end(String(++requests)));
    await assert.rejects(runStage('corpus/download', {}, { url, sha256 }), message);
    assert.equal(requests, attempts);
  }
});
