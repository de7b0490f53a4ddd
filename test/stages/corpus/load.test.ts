import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { loadStage } from '../../../stages/corpus/definitions.js';
import { assertPinned, file, runStage } from '../harness.js';
import { corpusOf } from './helpers.js';

const PAIRS = { source: ['Ja, gut.', 'Er sagte "nein".'], target: ['Yes, good.', 'He said "no".'] };
const CSV = '"Ja, gut.","Yes, good."\n"Er sagte ""nein"".","He said ""no""."\n';
const TSV = 'Ja, gut.\tYes, good.\nEr sagte "nein".\tHe said "no".\n';
const records = (shape: (de: string, en: string) => unknown) =>
  PAIRS.source.map((de, row) => shape(de, PAIRS.target[row]));
const jsonLines = (shape: (de: string, en: string) => unknown) =>
  records(shape)
    .map((item) => JSON.stringify(item))
    .join('\n');

const loadTable = (content: string | Uint8Array, settings = {}) =>
  corpusOf('corpus/load', { table: file(content, 'table') }, settings);

const TABLES: Record<string, [content: string, settings?: object]> = {
  'TSV whose quotes are text': [TSV],
  'TSV from a spreadsheet': ['Ja, gut.\tYes, good.\n"Er sagte ""nein""."\t"He said ""no""."\n'],
  'TSV with a line break in a cell': ['"Ja,\ngut."\tYes, good.\n"Er sagte ""nein""."\t"He said ""no""."\n'],
  'TSV headed by languages': [`German\tEnglish\n${TSV}`],
  'TSV with columns by number': [TSV.replace(/^(?=.)/gm, 'de\ten\t'), { source_column: 3, target_column: '4' }],
  'CSV with no header': [CSV],
  'CSV with the usual header': [` Source ,TARGET\n${CSV}`],
  'CSV below a title': [`Our corpus,\n,\nsource,target\n${CSV},\n`],
  'CSV with row numbers': [`,text_de,text_en\n${CSV.replace(/^(?=.)/gm, '7,')}`],
  'CSV with columns by name': [`Notes\nFrom text,Into\n${CSV}`, { source_column: 'from_text', target_column: 'INTO' }],
  'CSV below a title with a date': [`Our German corpus,March 2026\nGerman,English\n${CSV}`, { header: true }],
  'CSV below a title, with no header': [`Our corpus,\n${CSV}`, { header: true }],
  'CSV with German headings below a title': [`Korpus,,\n,,\nNr.,Deutsch,Englisch\n${CSV.replace(/^(?=.)/gm, '7,')}`],
  'CSV with an abbreviated heading below a title': [
    `Korpus,,\nLfd. Nr.,Von,Nach\n${CSV.replace(/^(?=.)/gm, '7,')}`,
    { header: true, source_column: 2, target_column: 3 },
  ],
  'CSV with a promised header': [`Von,Nach\n${CSV}`, { header: true }],
  'CSV with spaces after commas': [CSV.replaceAll('","', '", "')],
  'CSV files joined end to end': [CSV.replace(/^(?=.)/gm, 'src,tgt\n')],
  semicolons: ['de;en\nJa, gut.;Yes, good.\n"Er sagte ""nein"".";"He said ""no""."\n'],
  "Excel's sep line": [`sep=~\n${CSV.replaceAll('","', '"~"')}`],
  "fast_align's format": [TSV.replaceAll('\t', ' ||| ')],
  'JSON Lines': [jsonLines((source, target) => ({ target, id: 1, source }))],
  'nested JSON Lines': [jsonLines((de, en) => ({ translation: { en, de } })), { source_column: 'de' }],
  'JSON Lines of arrays': [jsonLines((de, en) => [de, en])],
  'a JSON array': [
    JSON.stringify(
      records((de, en) => ({ de, en })),
      null,
      2,
    ),
  ],
  TMX: [
    `\n<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx version="1.4"><header srclang="de-DE"/><body>
    <tu><tuv xml:lang="en-GB"><note>no</note><seg>Yes, <bpt i="1">&lt;b></bpt>good<ept i="1">&lt;/b></ept>.</seg></tuv>
      <tuv xml:lang="de-DE"><seg>Ja,
        <hi>gut</hi>.</seg></tuv></tu>
    <tu><tuv xml:lang="de"><seg>Allein.</seg></tuv></tu>
    <tu><tuv lang="DE"><seg>Er sagte &quot;nein&#34;.</seg></tuv><tuv lang="EN-US"><seg><![CDATA[He said "no".]]></seg></tuv></tu>
    </body></tmx>`,
  ],
};

for (const [name, [content, settings]] of Object.entries(TABLES)) {
  test(`${name}: read alike when plain, gzipped or saved on Windows`, async () => {
    const windows = `\ufeff${content.replaceAll('\n', '\r\n')}\r\n\r\n`;
    for (const saved of [content, gzipSync(content), windows])
      assert.deepEqual(await loadTable(saved, settings), PAIRS);
    assert.deepEqual(await loadTable(Buffer.from(windows, 'utf16le'), { ...settings, encoding: 'utf-16le' }), PAIRS);
  });
}

const REFUSED: Record<string, [content: string, message: RegExp, settings?: object]> = {
  'a comma in an unquoted cell': [
    'source,target\nJa.,Yes.\nJa, gut.,Yes.\n',
    /table:3: this row has 3 cells, but line 1 has 2/,
  ],
  'a missing tab': [`${TSV}Nein, danke.\n`, /table:3: this row has 1 cell.*missing tab/],
  'a quote that never closes': [`${CSV}"Nein.,No.\nJa.,Yes.\n`, /table:3: a quote is out of place/],
  'text after a quote': [`${CSV}"Nein" sagte er,No.\n`, /table:3: a quote is out of place/],
  'quotes that may be text': ['Ja.\tYes.\n"Ja, gut."\t"Yes, good."\n', /table:2: .*`quoted: false`/],
  'a header that may be a pair': [`Von,Nach\n${CSV}${CSV}`, /table:1: this row may be a title or a header/],
  'headings below what may be a pair': [
    `Our German corpus,March 2026\nGerman,English\n${CSV}`,
    /table:2: this row may be a header below/,
  ],
  'a title with no header': [`Our corpus\t\n${TSV}`, /table:1: this row may be a title/],
  'three columns and no choice': ['Ja.\tYes.\tOui.\n', /set `source_column` and `target_column`.*3 "Oui."/],
  'an unknown name': [
    `de,en\n${CSV}`,
    /`source_column` is "fr", but there is no such.*1 "de", 2 "en"/,
    { source_column: 'fr' },
  ],
  'a number past the last column': [TSV, /`target_column` is 3, but there is no such/, { target_column: 3 }],
  'a score that is no number': ['a.;b.;0,5\n', /table:1: the score "0,5"/, { scores_column: 3, delimiter: ';' }],
  'one column': ['Ja.\nNein.\n', /no tab, comma, semicolon/],
  'a header alone': ['source,target\n', /no sentence pair/],
  'broken JSON': ['{"de": "a", "en": "b"}\n\n{"de": "a",\n', /table:3: this is not valid JSON/],
  'a record without its target': ['{"de": "a", "en": "b"}\n{"de": "c"}\n', /table:2: this record has no field "en"/],
  'TMX that is cut short': ['<tmx><body>\n<tu><tuv xml:lang="de"><seg>Ja', /table:\d: this is not well-formed XML/],
  'a spreadsheet': ['PK\x03\x04\x14\0', /zip archive or a spreadsheet/],
  'one side in SGML': ['<srcset>\n</srcset>\n', /Give two, as `source` and `target`/],
};

for (const [name, [content, message, settings]] of Object.entries(REFUSED)) {
  test(`${name} is refused with the place and cause`, () =>
    assert.rejects(loadTable(content, settings), { name: 'InputError', message }));
}

test('a first pair is not mistaken for a header, nor a quotation over two rows for one cell', async () => {
  assert.deepEqual(await loadTable('No\tNe\nYes\tAno\n'), { source: ['No', 'Yes'], target: ['Ne', 'Ano'] });
  assert.deepEqual((await loadTable('"Go on.\tWeiter.\nNow."\tJetzt.\n')).source, ['"Go on.', 'Now."']);
  assert.deepEqual((await loadTable('"Go."\t"Los."\nNow.\tJetzt.\n')).source, ['"Go."', 'Now.']);
});

test('any text survives being saved as CSV', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a",;\t\n|') }).map((text) => `<${text}>`);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(cell, cell), { minLength: 1 }), async (rows) => {
      const lines = rows.map((cells) => cells.map((text) => `"${text.replaceAll('"', '""')}"`).join(','));
      const { source, target } = await loadTable(['source,target', ...lines].join('\n'));
      const expected = rows.map((cells) => cells.map((text) => text.replace(/[\t\n]+/g, ' ')));
      assert.deepEqual(
        source.map((text, row) => [text, target[row]]),
        expected,
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('documents, labels and scores come from columns or from files, however long the table', async () => {
  const numbers = Array.from({ length: 30_000 }, (_, row) => String(row));
  const rows = numbers.map((row) => `"Satz\n${row}",Sentence ${row}, d${row} , POSITIVE ,${row}\n`);
  const table = file(`source,target,Doc_ID,label,weight\n${rows.join('')}`);
  const corpus = await corpusOf('corpus/load', { table }, { scores_column: 'weight' });
  assert.deepEqual(
    corpus.source,
    numbers.map((row) => `Satz ${row}`),
  );
  assert.deepEqual([corpus.documents?.at(-1), corpus.labels?.at(-1), corpus.scores], ['d29999', 'positive', numbers]);
  const labels = file(numbers.map((row) => `${row}.0`));
  assert.deepEqual((await corpusOf('corpus/load', { table, labels })).labels, numbers);
  await assert.rejects(corpusOf('corpus/load', { table, labels: file(['a']) }), /has 30000 rows but .* has 1 line\./);
});

test('TMX gives the languages and properties that are asked for, and counts the units that lack one', async () => {
  const unit = (...languages: string[]) =>
    `<tu><prop type="x-doc">news</prop>${languages.map((code) => `<tuv xml:lang="${code}"><seg>${code}</seg></tuv>`).join('')}</tu>`;
  const table = file(
    `<tmx><body>${unit('en', 'pt-PT', 'pt-BR')}${unit('en', 'pt-BR')}${unit('en', 'fr')}</body></tmx>`,
  );
  const settings = { source_column: 'pt_br', target_column: 'EN', documents_column: 'x-doc' };
  const expected = { source: ['pt-BR', 'pt-BR'], target: ['en', 'en'], documents: ['news', 'news'] };
  assert.deepEqual(await corpusOf('corpus/load', { table }, settings), expected);
  assert.equal((await runStage('corpus/load', { table }, settings)).metrics.skipped, 1);
  await assert.rejects(runStage('corpus/load', { table }), /set `source_column` and `target_column`/);
});

test("WMT's XML gives a reference or a system's output by name", async () => {
  const side = (tag: string, text: string) =>
    `<${tag}><p><seg id="1">${text}1</seg><seg id="2">${text}2</seg></p></${tag.slice(0, 3)}>`;
  const sides = [side('src', 's'), side('ref translator="A"', 'a'), side('hyp system="Mine"', 'h')].join('');
  const dataset = (more: string) =>
    `<dataset><doc id="d" domain="News">${sides}${more}</doc><doc id="suite">${side('src', 'x')}</doc></dataset>`;
  assert.deepEqual(await loadTable(dataset('')), { source: ['s1', 's2'], target: ['a1', 'a2'], documents: ['d', 'd'] });
  const twoReferences = dataset(side('ref translator="B"', 'b'));
  await assert.rejects(loadTable(twoReferences), /set `target_column`.*"ref.A".*"ref.B"/);
  assert.deepEqual((await loadTable(twoReferences, { target_column: 'B' })).target, ['b1', 'b2']);
  const output = await loadTable(twoReferences, { target_column: 'mine', labels_column: 'domain' });
  assert.deepEqual(
    [output.target, output.labels],
    [
      ['h1', 'h2'],
      ['news', 'news'],
    ],
  );
});

test("WMT's SGML is paired by document and number, with bare & and < kept", async () => {
  const source = file(`<srcset setid="x">
<doc docid="a"><title>Nein</title><p><seg id="1"> S&P <unk> &amp; a < b </seg>\n<seg id="2"/></p></doc>
<DOC docid='b'><seg id=1>Zwei\n  Zeilen</seg></DOC></srcset>`);
  const documents = (system: string) =>
    `<doc sysid="${system}" docid="b"><seg id="1">${system}3</seg></doc>\n` +
    `<doc sysid="${system}" docid="a"><seg id="1">${system}1</seg><seg id="2">${system}2</seg></doc>\n`;
  const set = (body: string) => file(`<refset>\n${body}</refset>\n`, 'refs');
  const load = (target: string, settings = {}) => corpusOf('corpus/load', { source, target }, settings);
  const expected = {
    source: ['S&P <unk> & a < b', '', 'Zwei Zeilen'],
    target: ['r1', 'r2', 'r3'],
    documents: ['a', 'a', 'b'],
  };
  assert.deepEqual(await load(set(documents('r'))), expected);
  assert.deepEqual(await load(file(expected.target)), expected);
  const two = set(documents('q') + documents('r'));
  assert.deepEqual(await load(two, { target_column: 'r' }), expected);
  await assert.rejects(load(two), /set `target_column` to one of .*"q", "r"/);
  await assert.rejects(
    load(set(documents('r').replace('"2"', '"9"'))),
    /text:3: segment 2 of document "a" is not in .*refs/,
  );
  await assert.rejects(load(set(documents('r').replace('</seg>', ''))), /refs:2: this <seg> is never closed/);
  await assert.rejects(load(file(`<refset>\n${documents('r')}`)), /<refset> is never closed/);
});

test('line files are loaded with their empty sides counted, and a table given as a side is refused', async () => {
  const inputs = { source: file(' a \n\nc\td\n\n'), target: file('x\ny\nz'), labels: file([' Good', 'BAD ', '']) };
  const result = await runStage('corpus/load', inputs);
  assert.deepEqual(result.metrics, { pairs: 3, empty_sides: 1, skipped: 0 });
  assert.match(result.warnings.join(' '), /empty side: 1, first at 2.*empty label: 1/);
  assertPinned(result, 'v3 corpus=1 lines=1 6af3bd50ce77');
  await assert.rejects(runStage('corpus/load', { ...inputs, source: file(TABLES.TMX[0]) }), /Give it as `table`/);
});

test('inputs and settings that do not go together are found before anything runs', () => {
  assert.deepEqual(loadStage.check({}, ['source', 'target', 'labels']), []);
  assert.match(loadStage.check({}, ['source'])[0], /Give either/);
  assert.match(loadStage.check({}, ['table', 'target'])[0], /Give either/);
  assert.match(loadStage.check({ labels_column: 3 }, ['table', 'labels'])[0], /`labels_column`/);
  assert.match(loadStage.check({ header: true }, ['source', 'target'])[0], /`header` needs the input `table`/);
});
