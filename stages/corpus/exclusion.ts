/** Keeps the sentences of test sets out of what is learnt from. */
import { stat } from 'node:fs/promises';
import { InputError } from '../../runner/stage.js';
import { isBlank, lineBatches, type ReadOptions } from '../io/lines.js';
import { sentenceKey, TextIndex } from './digests.js';
import { corpusBatches } from './folder.js';
import { isHeading } from './formats/column-names.js';
import { headOf, markedFormat } from './formats/detect.js';

/** A row of a table, or a line of markup, equals no sentence, so such a file would exclude nothing. */
async function refuseUnlessSentences(path: string): Promise<void> {
  const head = (await headOf(path, {})).filter((line) => !isBlank(line));
  if (head.length === 0) return;
  const hasHeader = head[0].replaceAll('"', '').split(/[,;]/).filter(isHeading).length > 1;
  // Without a header, only its name tells a CSV file from sentences with commas.
  const isTable = hasHeader || /\.csv(\.gz)?$/i.test(path) || head.every((line) => line.trim().includes('\t'));
  const format = (await markedFormat(path, {})) ?? (isTable && 'a table');
  if (!format) return;
  throw new InputError(
    `${path} is ${format}, not one sentence a line. Read it with corpus/load, and give that corpus to \`exclude\`.`,
  );
}

export class Exclusion {
  /** How often `covers` has said yes. */
  count = 0;
  readonly #index = new TextIndex();

  /** Of every sentence of the given corpora, on either side, and of the given text files. */
  static async of(paths: readonly string[] = []): Promise<Exclusion> {
    const exclusion = new Exclusion();
    for (const path of paths) {
      if ((await stat(path)).isDirectory()) {
        for await (const { source, target } of corpusBatches(path)) exclusion.#add(source.concat(target));
      } else {
        await refuseUnlessSentences(path);
        for await (const lines of lineBatches(path)) exclusion.#add(lines);
      }
    }
    return exclusion;
  }

  #add(lines: readonly string[]): void {
    for (const key of lines.map(sentenceKey)) if (key !== '') this.#index.add(key);
  }

  /** Whether any side of a pair is a test sentence, whatever its case or spacing. */
  covers(...sides: string[]): boolean {
    const found = this.#index.size > 0 && sides.some((side) => this.#index.has(sentenceKey(side)));
    if (found) this.count++;
    return found;
  }

  /** The other lines of the files. */
  async *linesOf(paths: readonly string[], options: ReadOptions): AsyncGenerator<string[]> {
    for (const path of paths) {
      for await (const lines of lineBatches(path, options)) yield lines.filter((line) => !this.covers(line));
    }
  }

  nothingLeftIn(paths: readonly string[]): InputError {
    return new InputError(
      `${paths.join(', ')} has no text to use${this.count > 0 ? ' that is not in `exclude`' : ''}.`,
    );
  }
}
