import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { defineStage, InputError } from 'graftline';

interface Sample {
  /** Of the WMT test set that the sentence comes from. */
  readonly line: number;
  readonly reference_sentence: string;
  readonly noisy_sentence: string;
}

const linesOf = (bytes: Uint8Array): string[] => new TextDecoder().decode(bytes).split(/\r?\n/);

function parseSample(text: string, place: string): Sample {
  try {
    const sample: Sample = JSON.parse(text);
    if ([sample.reference_sentence, sample.noisy_sentence].every((side) => /^.+$/.test(side ?? ''))) return sample;
  } catch {}
  throw new InputError(`${place}: expected JSON with line, reference_sentence and noisy_sentence.`);
}

export default defineStage({
  name: 'pronouns/suite',
  version: 1,
  description: 'Makes a contrastive set of the samples of Jwalapuram et al. (2019), which have no source side.',
  inputs: {
    corpus: { description: 'The sentences that the samples come from, with their context.', kind: 'folder' },
    lines: { description: "Each of those sentences' line in the WMT test set, gzipped.", kind: 'file' },
    samples: { description: "Gzipped JSON Lines: a reference, and the same with a system's pronoun.", kind: 'file' },
  },
  settings: {},
  outputs: {
    corpus: { description: 'One pair for each sample.', kind: 'folder' },
    contrastive: { description: 'The wrong variant of each.', kind: 'file' },
  },
  async run({ inputs, outputs }) {
    const rowOf = new Map(linesOf(gunzipSync(await readFile(inputs.lines))).map((line, row) => [Number(line), row]));
    const samples = linesOf(gunzipSync(await readFile(inputs.samples))).flatMap((text, index) => {
      if (text.trim() === '') return [];
      const place = `${inputs.samples}:${index + 1}`;
      const sample = parseSample(text, place);
      const row = rowOf.get(sample.line);
      if (row === undefined) throw new InputError(`${place}: ${inputs.lines} does not list line ${sample.line}.`);
      return [{ ...sample, row }];
    });
    const write = (path: string, cell: (sample: Sample & { row: number }) => string): Promise<void> =>
      writeFile(path, samples.map((sample) => `${cell(sample)}\n`).join(''));
    for (const column of ['source', 'context']) {
      const lines = linesOf(await readFile(join(inputs.corpus, column)));
      await write(join(outputs.corpus, column), ({ row }) => lines[row]);
    }
    await write(join(outputs.corpus, 'target'), (sample) => sample.reference_sentence);
    await write(outputs.contrastive, (sample) => sample.noisy_sentence);
    return { examples: samples.length };
  },
});
