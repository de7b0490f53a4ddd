import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readLines } from '../../stages/io/lines.js';
import { createDetokenizer } from '../../stages/text/detokenizer.js';
import { createTokenizer } from '../../stages/text/tokenizer.js';
import { file, runStage } from '../stages/harness.js';
import { awkwardLines } from '../stages/text/awkward-text.js';
import { dataLines, python, withRealData } from './peers.js';

function sacremosesTokens(lines: string[], language: string, options = {}): Promise<string[]> {
  const body = `import sacremoses
tokenizer = sacremoses.MosesTokenizer(data['language'])
return [tokenizer.tokenize(line, return_str=True, **data['options']) for line in data['lines']]`;
  return python(body, { lines, language, options: { escape: false, ...options } });
}

function sacremosesText(lines: string[], language: string): Promise<string[]> {
  const body = `import sacremoses
detokenizer = sacremoses.MosesDetokenizer(data['language'])
return [detokenizer.detokenize(line.split()) for line in data['lines']]`;
  return python(body, { lines, language });
}

/** The abbreviations that sacremoses uses, as a file for our input `abbreviations`. */
async function sacremosesAbbreviations(language: string): Promise<string> {
  return file(
    await python<string[]>('import sacremoses\nreturn sacremoses.MosesTokenizer(data).NONBREAKING_PREFIXES', language),
  );
}

async function tokenizeLikeSacremoses(lines: string[], language: string, settings = {}): Promise<string[]> {
  const inputs = { text: file(['', ...lines]), abbreviations: await sacremosesAbbreviations(language) };
  const { outputs } = await runStage('text/tokenize', inputs, { language, ...settings });
  return (await readLines(outputs.text)).slice(1);
}

function differences(lines: string[], ours: string[], theirs: string[]) {
  assert.equal(ours.length, theirs.length);
  const rows = lines.map((line, index) => ({ line, ours: ours[index], theirs: theirs[index] }));
  return rows.filter((row) => row.ours !== row.theirs);
}

/** In a Czech line that ends with a number and a period or comma, sacremoses joins every number to the word before. */
function detokenizable(lines: string[], language: string): string[] {
  return lines.filter((line) => language !== 'cs' || !/(^| )\d+ +[.,] *$/.test(line));
}

for (const language of ['en', 'de', 'fr', 'cs', 'hi', 'it', 'zh', 'ko']) {
  test(`awkward text is tokenized and detokenized as by sacremoses: ${language}`, async () => {
    const lines = awkwardLines(6000, 1);
    const tokens = await sacremosesTokens(lines, language);
    assert.deepEqual(differences(lines, await tokenizeLikeSacremoses(lines, language), tokens).slice(0, 5), []);
    const spaced = detokenizable(tokens, language);
    const joined = spaced.map(createDetokenizer(language));
    assert.deepEqual(differences(spaced, joined, await sacremosesText(spaced, language)).slice(0, 5), []);
  });
}

test('escaping and split hyphens are written and undone as by sacremoses', async () => {
  const lines = awkwardLines(6000, 2);
  const ours = await tokenizeLikeSacremoses(lines, 'en', { escape: true, split_hyphens: true });
  const tokens = await sacremosesTokens(lines, 'en', { escape: true, aggressive_dash_splits: true });
  assert.deepEqual(differences(lines, ours, tokens).slice(0, 5), []);
  const joined = tokens.map(createDetokenizer('en'));
  assert.deepEqual(differences(tokens, joined, await sacremosesText(tokens, 'en')).slice(0, 5), []);
});

for (const name of ['de-en/test.de', 'de-en/test.en', 'fr-en/test.fr', 'cs-en/test.cs', 'hi-en/test.hi']) {
  test(`WMT14 is tokenized and detokenized as by sacremoses: ${name}`, withRealData, async () => {
    const language = name.slice(-2);
    const lines = dataLines(`wmt14/${name}`);
    const tokens = await sacremosesTokens(lines, language);
    assert.deepEqual(differences(lines, await tokenizeLikeSacremoses(lines, language), tokens), []);

    const withOurList = differences(lines, lines.map(createTokenizer(language)), tokens);
    if (language !== 'cs') assert.deepEqual(withOurList, []);
    for (const { ours, theirs } of withOurList) assert.equal(ours.replaceAll(' .', '.'), theirs.replaceAll(' .', '.'));

    const spaced = detokenizable(tokens, language);
    const joined = spaced.map(createDetokenizer(language));
    assert.deepEqual(differences(spaced, joined, await sacremosesText(spaced, language)), []);
  });
}
