#!/usr/bin/env node
/** The `graftline` command. */
import { createRequire } from 'node:module';

const words = process.argv.slice(2);
// Loading a hundred modules would be a quarter of a rerun, so build/bundle.ts joins those of these two commands.
const { start }: typeof import('./start.js') = ['run', 'status'].includes(words[0])
  ? createRequire(import.meta.url)('./bundle/start.cjs')
  : await import('./start.js');
await start(words);
