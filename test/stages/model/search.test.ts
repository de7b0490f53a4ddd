import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { lengthLimit, search } from '../../../stages/model/search.js';
import { END } from '../../../stages/model/vocabulary.js';
import { Random } from '../../../stages/random.js';

const TOKENS = [END, 4, 5];

/** `next(source, prefix)` gives the probabilities of TOKENS. */
function stepperOf(next, beam) {
  let rows = [];
  const candidates = () => {
    const count = Math.min(beam + 1, TOKENS.length);
    const best = rows.flatMap(({ source, prefix }) =>
      next(source, prefix)
        .map((probability, i) => ({ probability, token: TOKENS[i] }))
        .sort((a, b) => b.probability - a.probability)
        .slice(0, count),
    );
    return { count, tokens: best.map(({ token }) => token), probabilities: best.map(({ probability }) => probability) };
  };
  return {
    start(sources) {
      rows = sources.map((source) => ({ source, prefix: [] }));
      return candidates();
    },
    advance(tokens, parents) {
      rows = parents.map((parent, i) => ({ ...rows[parent], prefix: [...rows[parent].prefix, tokens[i]] }));
      return candidates();
    },
    narrow() {},
  };
}

/** A random model that always ends within four tokens. */
function randomModel(source, prefix) {
  if (prefix.length >= 4) return [1, 0, 0];
  const random = new Random(...source, 'then', ...prefix);
  const odds = TOKENS.map(() => random.float() + 0.01);
  return odds.map((odd) => odd / (odds[0] + odds[1] + odds[2]));
}

function everyOutput(source, prefix = [], logProbability = 0) {
  return randomModel(source, prefix).flatMap((probability, i) => {
    const sum = logProbability + Math.log(probability);
    if (probability === 0) return [];
    return i === 0 ? [{ prefix, sum }] : everyOutput(source, [...prefix, TOKENS[i]], sum);
  });
}

const sources = fc.array(fc.array(fc.nat(99), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 7 });

test('a beam that holds every hypothesis finds the best one', () => {
  const property = fc.property(sources, fc.constantFrom(0, 0.6, 1), (batch, length_penalty) => {
    const score = ({ prefix, sum }) => sum / (prefix.length + 1) ** length_penalty;
    const best = batch.map((source) => everyOutput(source).sort((a, b) => score(b) - score(a))[0].prefix);
    assert.deepEqual(search(stepperOf(randomModel, 32), batch, { beam: 32, length_penalty }), best);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a beam of 1 takes the likeliest token at each step', () => {
  const greedy = (source, prefix = []) => {
    const probabilities = randomModel(source, prefix);
    const token = TOKENS[probabilities.indexOf(Math.max(...probabilities))];
    return token === END ? prefix : greedy(source, [...prefix, token]);
  };
  const property = fc.property(sources, (batch) => {
    const expected = batch.map((source) => greedy(source));
    assert.deepEqual(search(stepperOf(randomModel, 1), batch, { beam: 1, length_penalty: 1 }), expected);
  });
  fc.assert(property, { seed: 1 });
});

test('poor early endings do not cut off a confident hypothesis', () => {
  const next = (_, prefix) => (prefix.length < 8 ? [0.02, 0.97, 0.01] : [0.98, 0.01, 0.01]);
  assert.deepEqual(search(stepperOf(next, 2), [[9]], { beam: 2, length_penalty: 1 }), [Array(8).fill(4)]);
});

test('a model that never ends is stopped at the length limit', () => {
  const [output] = search(
    stepperOf(() => [0, 0.6, 0.4], 2),
    [[9, 9]],
    { beam: 2, length_penalty: 1 },
  );
  assert.equal(output.length, lengthLimit(2));
});
