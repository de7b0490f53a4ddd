import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { splitWords } from '../../../stages/io/words.js';
import { createDetokenizer } from '../../../stages/text/detokenizer.js';
import { createNormalizer } from '../../../stages/text/normalizer.js';
import { createTokenizer } from '../../../stages/text/tokenizer.js';

/** Each is a language, a sentence, and its tokens, which the detokenizer joins into the sentence again. */
const SENTENCES = [
  ['en', `Mr. Jones didn't pay $1,000.50 (or "more").`, `Mr. Jones didn 't pay $ 1,000.50 ( or " more " ) .`],
  ['en', "The Jones' dog, e.g. Rex, is No. 1 in the U.S.", "The Jones ' dog , e.g. Rex , is No. 1 in the U.S."],
  ['en', "No. The 1990's were well-known... sort of.", "No . The 1990 's were well-known ... sort of ."],
  [
    'de',
    'Am 3. Mai kam Dr. Weiß bzw. Frau Öz, erst 2014. Gut!',
    'Am 3. Mai kam Dr. Weiß bzw. Frau Öz , erst 2014 . Gut !',
  ],
  ['fr', "M. Roy n'a qu'un mot : l'eau, à 3,5 % ?", "M. Roy n' a qu' un mot : l' eau , à 3,5 % ?"],
  ['cs', 'Ing. Čech řekl: „Přijdu v roce 2016.“', 'Ing. Čech řekl : „ Přijdu v roce 2016 . “'],
  ['cs', 'Bylo 5 lidí v roce 2016.', 'Bylo 5 lidí v roce 2016 .'],
  ['hi', 'डॉ. शर्मा हिन्दी बोलते हैं, क्या?', 'डॉ. शर्मा हिन्दी बोलते हैं , क्या ?'],
  ['en', 'He wrote 中文 here.', 'He wrote 中 文 here .'],
];

for (const [language, sentence, tokens] of SENTENCES) {
  test(`${language}: ${sentence}`, () => {
    assert.equal(createTokenizer(language)(sentence), tokens);
    assert.equal(createDetokenizer(language)(tokens), sentence);
  });
}

test('a language is known whatever its case, region or length of code', () => {
  for (const code of ['FR', 'fr-CA', 'fr_FR', 'fra']) assert.equal(createTokenizer(code)("l'eau"), "l' eau");
  assert.throws(() => createTokenizer('French'), /"French" is not a language code/);
});

test('escapes and split hyphens are written only when asked for, and are undone', () => {
  const sentence = 'A well-known [x] & <y> | z';
  const tokens = createTokenizer('en', { escape: true, splitHyphens: true })(sentence);
  assert.equal(tokens, 'A well @-@ known &#91; x &#93; &amp; &lt; y &gt; &#124; z');
  assert.equal(createDetokenizer('en')(tokens), 'A well-known [x] & < y > | z');
  assert.equal(createDetokenizer('en')('&amp;lt;'), '&lt;');
  assert.equal(createDetokenizer('en', { unescape: false })('&amp;'), '&amp;');
});

test('typographic marks are attached when asked for', () => {
  const sentences = { en: '“It’s the Jones’ dog…” he said, “yes”.', fr: 'C’est l’eau.', hi: 'वह घर है। ठीक है।' };
  for (const [language, sentence] of Object.entries(sentences)) {
    assert.equal(createDetokenizer(language, { typographic: true })(createTokenizer(language)(sentence)), sentence);
  }
});

test('tokenizing and detokenizing change only the spaces', () => {
  const text = fc.string({ unit: fc.constantFrom(...`ab1 .,'"-($?é\u094d中\xa0`) });
  const letters = (line: string) => splitWords(line).join('');
  fc.assert(
    fc.property(fc.constantFrom('en', 'fr', 'cs'), text, (language, line) => {
      const tokens = createTokenizer(language)(line);
      assert.equal(letters(tokens), letters(line));
      assert.equal(letters(createDetokenizer(language)(tokens)), letters(line));
    }),
    { seed: 1 },
  );
});

test('Hindi gets one spelling, which NFC alone would not give', () => {
  const normalize = createNormalizer({ unicode: 'nfc', hindi: true });
  assert.equal(normalize('\u0929 \u0958 \u0928\u093c'), '\u0928\u093c \u0915\u093c \u0928\u093c');
  assert.equal(normalize('क्\u200dष\u200bदु:ख है| “हाँ”… 3:4 \u0972'), 'क्ष दुःख है। "हाँ"... 3:4 ए');
});
