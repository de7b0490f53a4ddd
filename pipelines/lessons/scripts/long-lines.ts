import { readFile, writeFile } from 'node:fs/promises';
import { defineStage } from 'graftline';

export default defineStage({
  name: 'lessons/long-lines',
  version: 1,
  description: 'Keeps the lines that have enough words.',
  inputs: { text: { description: 'One sentence a line.', kind: 'file' } },
  settings: { words: { description: 'The fewest words to keep.', type: 'integer', minimum: 1, default: 5 } },
  outputs: { text: { description: 'The lines that were kept.', kind: 'file', fileName: 'long.txt' } },
  async run({ inputs, settings, outputs }) {
    const lines = (await readFile(inputs.text, 'utf8')).split('\n');
    const kept = lines.filter((line) => line.split(' ').length >= settings.words);
    await writeFile(outputs.text, kept.map((line) => `${line}\n`).join(''));
    return { kept: kept.length };
  },
});
