/** A call of the command. Exit 0 on success, 1 when a job failed, 2 for a mistake in the call or the file. */
import { codeOf, messageOf, UsageError } from '../errors.js';
import { print } from '../report/text.js';

async function main(words: readonly string[]): Promise<number> {
  try {
    // A stage's options come from its definition, and its start-up time counts.
    if (words[0] === 'stage') return await (await import('./stage.js')).stage(words.slice(1));
    return await (await import('./program.js')).runProgram(words);
  } catch (error) {
    if (error instanceof UsageError) {
      print(
        error.message.split('\n').map((line) => (/^\S+:\d+:\d+: |^\.\.\./.test(line) ? line : `error: ${line}`)),
        process.stderr,
      );
      return 2;
    }
    const { isFullDisk, DISK_FULL } = await import('../store/disk.js');
    if (isFullDisk(error)) print([`error: ${DISK_FULL}`], process.stderr);
    // The system's own errors say what happened. Any other is a fault of ours, and its stack helps to find it.
    else if (/^(E[A-Z]+|SQLITE_\w+)$/.test(codeOf(error))) print([`error: ${messageOf(error)}`], process.stderr);
    else console.error(error);
    return 1;
  }
}

export async function start(words: readonly string[]): Promise<never> {
  // A reader that has left, as `head` does, or a closed terminal must not cut a run short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const exitCode = await main(words);
  for (const stream of [process.stdout, process.stderr]) await new Promise((flushed) => stream.write('', flushed));
  process.exit(exitCode);
}
