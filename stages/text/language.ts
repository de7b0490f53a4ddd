import { InputError } from '../../runner/stage.js';

/** The shortest code of a language, without its region: `DE`, `de-AT`, `de_DE` and `deu` all give `de`. */
export function baseLanguage(code: string): string {
  const base = code.trim().split(/[-_]/)[0];
  if (!/^[a-z]{2,3}$/i.test(base)) throw new InputError(`"${code}" is not a language code such as en, de or pt-BR.`);
  return new Intl.Locale(base).language;
}
