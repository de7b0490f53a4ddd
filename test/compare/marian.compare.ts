import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { readCorpus } from '../../stages/corpus/folder.js';
import { input } from '../../stages/engine/graph.js';
import { addBias, matMul } from '../../stages/engine/ops.js';
import { corpusBleu } from '../../stages/eval/bleu.js';
import { readLines } from '../../stages/io/lines.js';
import { batchOf } from '../../stages/model/batches.js';
import { networkOf, readModel } from '../../stages/model/folder.js';
import { outputLayer } from '../../stages/model/network.js';
import { Parameters } from '../../stages/model/parameters.js';
import { END, PAD, START } from '../../stages/model/vocabulary.js';
import { PYTORCH, script } from '../peers/toolkits.js';
import { greatestGap, native } from '../stages/engine/engines.js';
import { file, runStage, scratch } from '../stages/harness.js';
import { awkwardLines } from '../stages/text/awkward-text.js';
import { PYTHON_ENVIRONMENT } from './peers.js';

const { outputs: corpora } = await runStage('corpus/generate', {}, { pairs: 2000, test_pairs: 100 });
const [train, held] = await Promise.all([corpora.train, corpora.test].map((folder) => readCorpus(folder)));
const tagged = ['>>fra<< Die Lampe ist alt.', '>>eng<<Ja'];
const long = [held.source, held.target].map((lines) => lines.slice(0, 30).join(' '));
const task = {
  folder: scratch(),
  source: train.source,
  target: train.target,
  steps: 150,
  test: held.source,
  tokenized: [
    ...held.source,
    ...held.target,
    ...tagged,
    ...awkwardLines(300, 1).filter((line) => !line.startsWith('>>')),
  ],
  scored: [[held.source[0], held.target[0]], [tagged[0], 'The ☃ lamp'], long],
};
const [program, ...args] = await script('marian.py', PYTORCH);
const peer = await execa(program, args, { input: JSON.stringify(task), env: PYTHON_ENVIRONMENT, maxBuffer: 2 ** 28 });
const theirs = JSON.parse(peer.stdout);

async function imported(name) {
  const { outputs } = await runStage('model/import', { folder: join(task.folder, name) }, { split_sentences: false });
  const model = await readModel(outputs.model);
  const listed = JSON.parse(readFileSync(join(task.folder, name, 'vocab.json'), 'utf8'));
  return {
    folder: outputs.model,
    model,
    idsOf: (line, side) => [...model.text.toPieces(line, side).map((piece) => model.vocabulary.idOf(piece)), END],
    theirId: (id) => listed[model.vocabulary.pieces[id]],
  };
}

/** [sentences * length, vocabulary] */
function logitsOf({ architecture, weights }, { source, previous }) {
  const network = networkOf(architecture);
  const parameters = new Parameters(network, 'float32');
  const pass = parameters.pass();
  const inputs = { source: input('int32', 2), previous: input('int32', 2) };
  const states = network.decode(pass, network.encode(pass, inputs.source), inputs.previous);
  const { embeddings, bias } = outputLayer(network, pass.weight);
  const step = { inputs, outputs: { logits: addBias(matMul(states, embeddings, { transposeB: true }), bias) } };
  const session = native.load([step, ...parameters.transfer.programs]);
  parameters.transfer.write(session, weights);
  return session.run(step, { source, previous }).logits.data;
}

for (const [name, expected] of Object.entries(theirs)) {
  test(`${name}: an imported model has the token ids and logits that transformers gives`, async (t) => {
    const { model, idsOf, theirId } = await imported(name);
    for (const [i, line] of task.tokenized.entries()) {
      assert.deepEqual(idsOf(line, 'source').map(theirId), expected.ids.input_ids[i], line);
      // For us only a source has a tag.
      if (!tagged.includes(line)) assert.deepEqual(idsOf(line, 'target').map(theirId), expected.ids.labels[i], line);
    }

    const batch = batchOf(
      task.scored.map(([source]) => idsOf(source, 'source')),
      task.scored.map(([, target]) => idsOf(target, 'target')),
    );
    const logits = logitsOf(model, batch);
    const size = model.vocabulary.pieces.length;
    const writable = [...model.vocabulary.pieces.keys()].filter((id) => id !== PAD && id !== START);
    const gaps = expected.logits.flatMap((rows, sentence) =>
      rows.map((row, position) => {
        const start = (sentence * batch.previous.shape[1] + position) * size;
        assert.ok(Math.max(...row) - Math.min(...row) > 2, 'the logits are far from equal');
        return greatestGap(
          writable.map((id) => logits[start + id]),
          writable.map((id) => row[theirId(id)]),
        );
      }),
    );
    t.diagnostic(`${gaps.length} positions, greatest difference ${Math.max(...gaps).toExponential(1)}`);
    assert.ok(Math.max(...gaps) < 1e-3);
  });
}

test('greedy and beam search give the translations that transformers gives', async (t) => {
  const { folder } = await imported('trained');
  const { translations } = theirs.trained;
  const bleu = corpusBleu(translations[4], [held.target], {});
  const changed = translations[4].filter((line, i) => line !== translations[1][i]).length;
  t.diagnostic(`BLEU ${bleu.toFixed(1)}; the beam changes ${changed} of ${held.source.length} lines`);
  assert.ok(bleu > 10 && changed > 0, 'the model translates, and the beam matters');
  for (const beam of [1, 4]) {
    const { outputs } = await runStage(
      'model/translate',
      { model: folder, text: file(held.source) },
      { beam, precision: 'float32' },
    );
    assert.deepEqual(await readLines(outputs.text), translations[beam], `beam ${beam}`);
  }
});
