/** A program: ends the jobs of a runner that was killed. The guardian in local.ts starts it. */
import { killFamily } from './processes.js';

await killFamily({ mark: process.argv[2] });
