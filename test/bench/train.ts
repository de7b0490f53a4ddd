/** `npm run bench -- train [--json] [--data DIR] [ROW...]`: training and decoding beside PyTorch and its toolkits. */
import { parseArgs } from 'node:util';
import { ARCHITECTURES, timeSteps } from './train-steps.js';

type Results = Record<string, Record<string, number>>;

const rows: Record<string, (data: string) => Promise<Results>> = {
  step: async () => ({
    transformer: await timeSteps({ architecture: ARCHITECTURES.transformer, sentences: 64, reinforce: false }),
    rnn: await timeSteps({ architecture: ARCHITECTURES.rnn, sentences: 64, reinforce: false }),
  }),
  reinforce: async () => ({
    reinforce: await timeSteps({ architecture: ARCHITECTURES.rnn, sentences: 4, reinforce: true }),
  }),
  tatoeba: async (data) => (await import('./train-toolkits.js')).tatoeba(data),
  precision: async (data) => (await import('./train-toolkits.js')).precisions(data),
  europarl: async (data) => (await import('./train-toolkits.js')).europarl(data),
};

export async function bench(args: string[]): Promise<void> {
  const options = { json: { type: 'boolean' }, data: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const data = values.data ?? process.env.GRAFTLINE_DATA;
  const names = positionals.length > 0 ? positionals : ['step'];
  if (names.some((name) => !(name in rows) || (!data && name !== 'step' && name !== 'reinforce'))) {
    console.error(
      'Usage: npm run bench -- train [--json] [step] [reinforce] [--data DIR [tatoeba] [europarl] [precision]]',
    );
    process.exitCode = 2;
    return;
  }
  const results: Results = {};
  for (const name of names) Object.assign(results, await rows[name](data ?? ''));
  if (values.json) return console.log(JSON.stringify(results));
  for (const [work, figures] of Object.entries(results)) {
    console.log(work);
    for (const [name, value] of Object.entries(figures))
      console.log(`  ${name.padEnd(26)}${Number(value.toPrecision(4))}`);
  }
}
