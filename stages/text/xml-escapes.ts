/** The characters that Moses' decoder gives a meaning to, and how its tokenizer hides them. */
const ESCAPES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '|': '&#124;',
  '<': '&lt;',
  '>': '&gt;',
  "'": '&apos;',
  '"': '&quot;',
  '[': '&#91;',
  ']': '&#93;',
};

const CHARACTERS: Readonly<Record<string, string>> = {
  ...Object.fromEntries(Object.entries(ESCAPES).map(([character, entity]) => [entity, character])),
  // Written by early versions of Moses.
  '&bar;': '|',
  '&bra;': '[',
  '&ket;': ']',
};

export function escapeXml(text: string): string {
  return text.replace(/[&|<>'"[\]]/g, (character) => ESCAPES[character]);
}

export function unescapeXml(text: string): string {
  return text.replace(/&#?\w+;/g, (entity) => CHARACTERS[entity] ?? entity);
}
