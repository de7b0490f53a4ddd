/** Mistakes in the call or the file: collected, so that the user sees all of them at once. */
import { isAbsolute, relative } from 'node:path';

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Ends a command with exit code 2 and the message alone. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

const MOST_SHOWN = 50;

/** A path as the user would type it here. */
export function shownPath(path: string): string {
  if (!isAbsolute(path)) return path;
  const short = relative(process.cwd(), path) || '.';
  return short.startsWith('../../') ? path : short;
}

export function located(place: Place | undefined, message: string): string {
  if (!place) return message;
  return place.line === 0
    ? `${place.file}: ${message}`
    : `${shownPath(place.file)}:${place.line}:${place.column}: ${message}`;
}

/** The place of a value that was given on the command line. */
export function optionPlace(option: string): Place {
  return { file: option, line: 0, column: 0 };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code ?? '');
}

export class Mistakes {
  // Keyed by their text, since one mistake in a stage comes up again in each of its variants.
  readonly #errors = new Map<string, Place | undefined>();
  readonly warnings = new Set<string>();

  add(place: Place | undefined, message: string): void {
    this.#errors.set(located(place, message), place);
  }

  warn(place: Place | undefined, message: string): void {
    this.warnings.add(located(place, message));
  }

  /** Adds a mistake after which nothing more can be checked. */
  stop(place: Place | undefined, message: string): never {
    this.add(place, message);
    throw this.#summary();
  }

  throwIfAny(): void {
    if (this.#errors.size > 0) throw this.#summary();
  }

  #summary(): UsageError {
    const lines = [...this.#errors]
      .sort(([, a], [, b]) => (a?.file ?? '').localeCompare(b?.file ?? '') || (a?.line ?? 0) - (b?.line ?? 0))
      .map(([text]) => text);
    const hidden = lines.splice(MOST_SHOWN).length;
    if (hidden > 0) lines.push(`... and ${hidden} more`);
    return new UsageError(lines.join('\n'));
  }
}
