/** Settings that the text stages share with others. Light, so that definitions may import it. */

export const languageSetting = {
  description: 'The code of the language, such as en, de, fr, cs or hi.',
  type: 'string',
  pattern: '^[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*$',
} as const;

export const normalizerSettings = {
  unicode: {
    description: 'The Unicode normal form. nfkc also replaces ligatures, superscripts and full-width forms.',
    enum: ['none', 'nfc', 'nfd', 'nfkc', 'nfkd'],
    default: 'nfc',
  },
  collapse_whitespace: {
    description: 'Writes one plain space between words, for tabs and no-break spaces too, and none at the ends.',
    type: 'boolean',
    default: true,
  },
} as const;

export const HINDI_DESCRIPTION =
  'as the Indic NLP Library does: joiners removed, nukta letters taken apart, plain quotes and dashes, danda for |';
