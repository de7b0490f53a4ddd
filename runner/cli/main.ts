#!/usr/bin/env node
/** The `graftline` command. */
import { createRequire } from 'node:module';

type Start = typeof import('./start.js');

/** What build/bundle.ts has made of start.js. */
function loadBundle(): Start {
  // To import these would load their streams and promises too.
  const require = createRequire(import.meta.url);
  const { existsSync, readFileSync }: typeof import('node:fs') = require('node:fs');
  const { Script }: typeof import('node:vm') = require('node:vm');
  const filename = `${import.meta.dirname}/bundle/start.js`;
  // Only the Node that built it can use the bytecode. Any other compiles the text.
  const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  return script.runInThisContext()(require, (name: string) => import(name), import.meta.url);
}

const words = process.argv.slice(2);
const { start } = ['run', 'status'].includes(words[0]) ? loadBundle() : await import('./start.js');
await start(words);
