/** Checks every example and link in the manual, without running any job. */
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Ajv } from 'ajv';
import { transformSync } from 'esbuild';
import { execaSync } from 'execa';
import { parse } from 'yaml';
import { defineProgram } from '../../runner/cli/program.js';
import { readStageCall } from '../../runner/cli/stage-arguments.js';
import { Mistakes } from '../../runner/errors.js';
import { loadProject } from '../../runner/project.js';
import { PIPELINE_KEYS } from '../../runner/read/includes.js';
import { pipelineSchema } from '../../runner/read/schema.js';
import { readSite } from '../../runner/read/site.js';
import { builtInStages } from '../../stages/index.js';
import { REPOSITORY, Rig } from '../runner/rig.js';
import { examplesIn, PAGES, page } from './pages.js';

const ajv = new Ajv({ strict: false });
const fitsSchema = ajv.compile(pipelineSchema(builtInStages));

/** An example is a site file, a pipeline, or a part of one: some of its sections, or some stages. */
async function checkYaml(text: string): Promise<void> {
  const value = parse(text, { merge: true });
  const rig = new Rig(text);
  if (['executor', 'prelude', 'capacity', 'slurm'].some((key) => key in value)) {
    const mistakes = new Mistakes();
    rig.write('graftline.site.yaml', text);
    await readSite(rig.path('p.yaml'), mistakes);
    return mistakes.throwIfAny();
  }
  const pipeline = PIPELINE_KEYS.some((key) => key in value) ? value : { stages: value };
  assert.ok(fitsSchema(pipeline), ajv.errorsText(fitsSchema.errors));
  const mentioned = [...text.matchAll(/\$([\w-]+)\.\w/g)].map(([, name]) => name);
  const isWhole = value.stages && mentioned.every((name) => name in value || name in value.stages);
  if (isWhole && !/include:|uses: \./.test(text)) await loadProject({ file: rig.path('p.yaml'), needsFiles: false });
}

async function checkStageCall([name, ...words]: string[]): Promise<void> {
  if (name === undefined || name === '--markdown') return;
  const definition = builtInStages.find((each) => each.name === name);
  assert.ok(definition, `there is no stage ${name}`);
  if (words.includes('--help')) return;
  // The examples' files do not exist.
  await readStageCall(definition, words).catch(({ message }) => {
    for (const line of message.split('\n')) assert.match(line, /there is no such|does not exist/);
  });
}

async function checkScript(text: string): Promise<void> {
  const { scripts } = JSON.parse(page('package.json'));
  for (const [, name] of text.matchAll(/npm run (?:-s )?([\w:-]+)/g)) assert.ok(name in scripts, `no script ${name}`);
  for (const [, call] of text.replaceAll('\\\n', '').matchAll(/^ *(?:npx )?graftline ((?:(?! [|>&#]).)*)/gm)) {
    const words = execaSync('xargs', ['-r', 'printf', '%s\\n'], { input: call, lines: true }).stdout;
    if (words[0] === 'stage') await checkStageCall(words.slice(1));
    else if (!words.includes('--help')) await defineProgram(async () => {}).parseAsync(words, { from: 'user' });
  }
}

const CHECKS = {
  yaml: checkYaml,
  sh: checkScript,
  json: JSON.parse,
  // A part of a definition starts with a key.
  ts: (text) => transformSync(/^\w+:/.test(text) ? `({${text}})` : text, { loader: 'ts' }),
};

for (const { language, text, place } of PAGES.flatMap((name) => examplesIn(name))) {
  if (language in CHECKS) test(`the example at ${place} is valid`, async () => void (await CHECKS[language](text)));
}

test('the checks of examples refuse what is wrong', async () => {
  await assert.rejects(checkYaml('part: {uses: model/train, inputs: {corpus: $a.b}, with: {epocs: 1}}'));
  await assert.rejects(checkYaml('stages: {a: {uses: corpus/generate}, b: {inputs: {x: $a.trian}, run: x}}'));
  await assert.rejects(checkYaml('slurm: {partiton: cpu}'));
  await assert.rejects(checkScript('graftline stage text/tokenize --text a --langauge de'));
  await assert.rejects(checkScript('graftline run p.yaml --quickly'));
});

test("each command's help explains its arguments and options, gives valid examples, and is in the manual", async () => {
  for (const command of defineProgram(async () => {}).commands) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    assert.match(help, new RegExp(`Examples:\n  graftline ${command.name()}`));
    await checkScript(help);
    assert.match(page('docs/commands.md'), new RegExp(`\`(graftline )?${command.name()}[ \`]`));
    if (command.name() === 'stage') continue;
    for (const each of [...command.registeredArguments, ...command.options]) assert.ok(each.description, help);
  }
});

test('the README lists every page', () => {
  const missing = PAGES.filter((name) => name !== 'README.md' && !page('README.md').includes(`](${name})`));
  assert.deepEqual(missing, []);
});

test('docs/stages.md is what `graftline stage --markdown` prints', async () => {
  assert.equal(page('docs/stages.md').trimEnd(), (await new Rig('').expect(0, 'stage', '--markdown')).stdout.trimEnd());
});

test('every link within the manual leads to a file, and to its heading', () => {
  const anchorsOf = (name) =>
    page(name)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = PAGES.flatMap((name) =>
    [...page(name).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(name), path) : name;
        return !existsSync(join(REPOSITORY, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${name}: ${link}`),
  );
  assert.deepEqual(broken, []);
});
