/** Settings that every stage which reads a user's text files offers. Light, so that definitions may import it. */

/** Pass its value to the reader as `{ encoding }`. */
export const encodingSetting = {
  description:
    'The encoding of the input text, such as windows-1252, iso-8859-2 or utf-16le. Outputs are always UTF-8.',
  type: 'string',
  default: 'utf-8',
} as const;
