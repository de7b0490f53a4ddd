import { fileURLToPath } from 'node:url';

/** Where one of the package's own files lies, such as a page of the manual. */
export const packagePath = (name: string): string => fileURLToPath(new URL(`../../${name}`, import.meta.url));
