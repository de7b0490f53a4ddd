/** The syntax of `$`: what a piece of text refers to, before any name in it is looked up. */
import type { Template, Variable } from './model.js';

export class ReferenceSyntaxError extends Error {}

export interface WrittenOutput {
  readonly stage: string;
  readonly output: string;
  readonly path: string;
  readonly pins: readonly { readonly axis: string; readonly value: string }[];
}

const NAME = String.raw`[\p{L}\p{N}_]+(?:-+[\p{L}\p{N}_]+)*`;
const DOTTED = String.raw`${NAME}(?:\.${NAME})*`;
const IS_NAME = new RegExp(`^${NAME}$`, 'u');
const DOLLAR = new RegExp(String.raw`\$(?:(\$)|\((${DOTTED})\)|(?![\p{N}])(${DOTTED})|([({]))`, 'gu');
const OUTPUT = new RegExp(String.raw`^\$(?:(${NAME})\.(${NAME})|\((${NAME})\.(${NAME})\))(.*)$`, 'su');
const PIN_START = new RegExp(`@(?=${NAME}=)`, 'u');

export function isName(text: string): boolean {
  return IS_NAME.test(text);
}

function variableOf(dotted: string): Variable {
  const [scope, name, ...fields] = dotted.split('.');
  if ((scope === 'params' || scope === 'axes') && name) return { scope, name, fields };
  throw new ReferenceSyntaxError(
    name
      ? `"$${dotted}" cannot be part of a longer text: a stage's output stands alone, as an input`
      : `"$${dotted}" is no reference; write $STAGE.OUTPUT, $params.NAME or $axes.NAME, or $$ for a dollar sign`,
  );
}

export function parseTemplate(text: string): Template {
  const parts: (string | Variable)[] = [];
  let literal = '';
  let end = 0;
  for (const match of text.matchAll(DOLLAR)) {
    const [whole, dollar, delimited, bare, bracket] = match;
    literal += text.slice(end, match.index) + (dollar ?? '');
    end = match.index + whole.length;
    if (dollar) continue;
    if (bracket) {
      throw new ReferenceSyntaxError(
        `"$${bracket}" starts no reference; write $(params.NAME), or $$ for a dollar sign`,
      );
    }
    if (literal) parts.push(literal);
    literal = '';
    parts.push(variableOf(delimited ?? bare));
  }
  literal += text.slice(end);
  return literal ? [...parts, literal] : parts;
}

/** Reads `$stage.output/path@axis=value`, or gives undefined for text of another kind. */
export function parseOutput(text: string): WrittenOutput | undefined {
  const match = OUTPUT.exec(text);
  const stage = match?.[1] ?? match?.[3];
  if (!match || !stage || stage === 'params' || stage === 'axes' || /^\d+$/.test(stage)) return undefined;
  const output = match[2] ?? match[4];
  const [path, ...pins] = match[5].split(PIN_START);
  if (path !== '' && !path.startsWith('/')) {
    throw new ReferenceSyntaxError(`only /PATH and @AXIS=VALUE may follow $${stage}.${output}, not "${path}"`);
  }
  const split = (pin: string): WrittenOutput['pins'][number] => {
    const equals = pin.indexOf('=');
    return { axis: pin.slice(0, equals), value: pin.slice(equals + 1) };
  };
  return { stage, output, path, pins: pins.map(split) };
}
