/** `graftline init` */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf, UsageError } from '../errors.js';
import { quote } from '../execute/wrapper.js';
import { packagePath } from '../package-path.js';
import { print } from '../report/text.js';

export async function init(file: string): Promise<number> {
  if (!/^[^\p{Cc}]+\.ya?ml$/iu.test(file)) throw new UsageError(`${file}: name a file that ends in .yaml`);
  const starter = readFileSync(packagePath('pipelines/demo.yaml'), 'utf8');
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(
      file,
      starter.replaceAll('demo.yaml', () => quote(basename(file))),
      { flag: 'wx' },
    );
  } catch (error) {
    throw codeOf(error) === 'EEXIST' ? new UsageError(`${file} exists already, and is left as it is`) : error;
  }
  const lines = [
    `Wrote ${file}, which trains and scores a small model on synthetic text. To run it:`,
    `  graftline run ${quote(file)}`,
    `For a corpus of your own, see ${packagePath('docs/first-experiment.md')}`,
  ];
  print(lines, process.stderr);
  return 0;
}
