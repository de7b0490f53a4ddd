/** What a report and an archive say that a study is about. */
import { readFileSync } from 'node:fs';
import { readDocument } from './document.js';
import { fieldOf } from './tree.js';

/** The first paragraph of the comment with which the file opens, less any line that is meant for an editor. */
function openingComment(file: string): string {
  const lines = new TextDecoder().decode(readFileSync(file)).split(/\r?\n/);
  const text = lines.filter((line) => !/^#(!|\s*yaml-language-server:)/.test(line)).join('\n');
  const [comment = ''] = /^(?:#+[ \t]*[^\s#].*\n)+/.exec(text.trimStart()) ?? [];
  return comment.replace(/^#+\s*/gm, '');
}

/** The file's `description`, or else its opening comment, on one line. Empty if it has neither. */
export async function descriptionOf(file: string): Promise<string> {
  const node = fieldOf(await readDocument(file), 'description');
  const text = node?.kind === 'scalar' && node.value !== null ? node.text : openingComment(file);
  return text.replace(/\s+/g, ' ').trim();
}
