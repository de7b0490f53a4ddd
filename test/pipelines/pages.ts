/** The manual's pages, and the examples in them. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { REPOSITORY } from '../runner/rig.js';

export const PAGES = globSync(['README.md', 'docs/*.md'], { cwd: REPOSITORY }).sort();

export const page = (name: string): string => readFileSync(join(REPOSITORY, name), 'utf8');

export interface Example {
  readonly language: string;
  readonly text: string;
  /** The page and line. */
  readonly place: string;
}

export function examplesIn(name: string, wanted?: string): Example[] {
  const whole = page(name);
  return [...whole.matchAll(/^```(\w*)\n(.*?)^```$/gms)]
    .map(({ 1: language, 2: text, index }) => {
      return { language, text, place: `${name}:${whole.slice(0, index).split('\n').length}` };
    })
    .filter(({ language }) => wanted === undefined || language === wanted);
}
