/**
 * A program: copies a job's output to its log, with the values of the named variables masked. It stops at a line that
 * the wrapper writes after the job, since a process left in the background may hold the pipe open for ever.
 */
import { writeFileSync } from 'node:fs';
import { maskSecrets } from './environment.js';

const [lastLine, ...names] = process.argv.slice(2);
// Latin-1 keeps every byte as it is.
const secrets = names.map((name) => Buffer.from(process.env[name] ?? '').toString('latin1'));
const write = (text: string): void => writeFileSync(1, Buffer.from(maskSecrets(text, secrets), 'latin1'));

process.on('SIGTERM', () => undefined);
let held = '';
for await (const chunk of process.stdin.setEncoding('latin1')) {
  held += chunk;
  const end = held.indexOf(lastLine, Math.max(0, held.length - chunk.length - lastLine.length));
  if (end >= 0) {
    held = held.slice(0, end);
    break;
  }
  // A secret may be split between two chunks, but its pieces never span lines.
  const lineEnd = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r'));
  if (lineEnd < 0) continue;
  const whole = held.length - chunk.length + lineEnd + 1;
  write(held.slice(0, whole));
  held = held.slice(whole);
}
write(held);
