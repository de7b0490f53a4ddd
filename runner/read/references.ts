/** The syntax of `$`: what a piece of text refers to, before any name in it is looked up. */
import type { Template, Variable } from './model.js';

export class ReferenceSyntaxError extends Error {}

export interface WrittenOutput {
  readonly stage: string;
  readonly output: string;
  readonly path: string;
  readonly pins: readonly { readonly axis: string; readonly value: string }[];
}

type Syntax = Readonly<Record<'name' | 'dollar' | 'output' | 'pinStart', RegExp>>;

function syntaxWith(letter: string, digit: string): Syntax {
  const name = `[${letter}${digit}_]+(?:-+[${letter}${digit}_]+)*`;
  const dotted = String.raw`${name}(?:\.${name})*`;
  return {
    name: new RegExp(`^${name}$`, 'u'),
    dollar: new RegExp(String.raw`\$(?:(\$)|\((${dotted})\)|(?![${digit}])(${dotted})|([({]))`, 'gu'),
    output: new RegExp(String.raw`^\$(?:(${name})\.(${name})|\((${name})\.(${name})\))(.*)$`, 'su'),
    pinStart: new RegExp(`@(?=${name}=)`, 'u'),
  };
}

const ASCII = syntaxWith('A-Za-z', '0-9');
let unicode: Syntax | undefined;

/** The patterns for all of Unicode's letters are slow to compile, and seldom needed. */
function syntaxFor(text: string): Syntax {
  if (/^[ -~]*$/.test(text)) return ASCII;
  unicode ??= syntaxWith(String.raw`\p{L}`, String.raw`\p{N}`);
  return unicode;
}

export function isName(text: string): boolean {
  return syntaxFor(text).name.test(text);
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
  for (const match of text.matchAll(syntaxFor(text).dollar)) {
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
  const syntax = syntaxFor(text);
  const match = syntax.output.exec(text);
  const stage = match?.[1] ?? match?.[3];
  if (!match || !stage || stage === 'params' || stage === 'axes' || /^\d+$/.test(stage)) return undefined;
  const output = match[2] ?? match[4];
  const [path, ...pins] = match[5].split(syntax.pinStart);
  if (path !== '' && !path.startsWith('/')) {
    throw new ReferenceSyntaxError(`only /PATH and @AXIS=VALUE may follow $${stage}.${output}, not "${path}"`);
  }
  const split = (pin: string): WrittenOutput['pins'][number] => {
    const equals = pin.indexOf('=');
    return { axis: pin.slice(0, equals), value: pin.slice(equals + 1) };
  };
  return { stage, output, path, pins: pins.map(split) };
}
