/** Tells a file's format from how it begins, since a download or another stage's output has no telling name. */
import { lineBatches, type ReadOptions } from '../../io/lines.js';

export type Format = 'lines' | 'tsv' | 'csv' | 'jsonl' | 'tmx' | 'wmt-xml' | 'wmt-sgml';

/** Declarations and comments, of XML or typed above JSON. */
const PROLOGUE = /^(?:\s|(?:#|\/\/|```)[^\n]*\n|<\?xml[^>]*>|<!DOCTYPE[^>]*>|<!--[\s\S]*?-->)*/i;
const SIGNS: readonly (readonly [Format, RegExp])[] = [
  ['tmx', /^<tmx[\s>]/i],
  ['wmt-xml', /^<dataset[\s>]/i],
  ['wmt-sgml', /^<(?:mteval|srcset|refset|tstset)[\s>]|^<doc\s[^>]*docid/i],
  ['jsonl', /^(?:\[\s*)*\{\s*"[^"]*"\s*:|^(?:\[\s*)+"(?:[^"\\]|\\.)*"\s*,/],
];

/** The lines of the file's first few hundred kilobytes. */
export async function headOf(path: string, options: ReadOptions): Promise<string[]> {
  for await (const lines of lineBatches(path, options)) return lines;
  return [];
}

/** A format that marks itself, or undefined for plain or delimited text. */
export async function markedFormat(path: string, options: ReadOptions): Promise<Format | undefined> {
  const start = (await headOf(path, options)).join('\n').replace(PROLOGUE, '');
  return SIGNS.find(([, sign]) => sign.test(start))?.[0];
}
