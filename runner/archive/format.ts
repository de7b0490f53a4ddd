/** What an archive holds. docs/archives.md has the picture. */
import type { Variant } from '../expand/job.js';
import type { Selection } from '../expand/selection.js';
import type { Json } from '../stage.js';
import type { Content, Entry } from '../store/content.js';

export const ARCHIVE_FORMAT = 1;

/** Within the archive's one folder. The index comes first and the checksums second, so that all else is declared. */
export const NAMES = {
  index: 'graftline-archive.json',
  checksums: 'SHA256SUMS',
  crate: 'ro-crate-metadata.json',
  report: 'report.html',
  project: 'project',
  results: 'results',
} as const;

/** In a restored project. Nothing is unpacked there: the store is built from the manifests. */
export const ARTIFACTS = 'artifacts';

/** The index and the manifests are read whole. */
export const MOST_INDEX_BYTES = 256 * 1024 * 1024;
export const MOST_MANIFEST_BYTES = 64 * 1024 * 1024;

export interface PackedJob {
  readonly stage: string;
  readonly variant: Variant;
  /** Holds its manifest, log and outputs. A large file that an earlier job gave too lies only in that job's folder. */
  readonly folder: string;
  /** Why its outputs are there only as digests, if they are. */
  readonly leftOut?: string;
}

export interface LeftOutInput {
  /** Where it belongs in the project. */
  readonly path: string;
  readonly content: Content;
}

/** What the jobs need that no archive holds. */
export interface Needs {
  readonly programs: readonly string[];
  readonly probes: readonly { readonly command: string; readonly output: string }[];
  /** As `name@version`. */
  readonly packages: readonly string[];
  readonly secrets: readonly string[];
}

export interface Provenance {
  /** The version that packed it. Each result's manifest has the one that ran the job. */
  readonly graftline: string;
  readonly git?: { readonly commit: string; readonly isModified: boolean };
  /** For each of the version, system, processor and engine, the values that the results have. */
  readonly machines: Readonly<Record<string, readonly Json[]>>;
}

export interface Index {
  readonly format: typeof ARCHIVE_FORMAT;
  /** The pipeline file's path in the project. */
  readonly pipeline: string;
  readonly selection: Required<Selection>;
  readonly provenance: Provenance;
  readonly needs: Needs;
  readonly leftOut: readonly LeftOutInput[];
  /** Each after its parents. */
  readonly jobs: readonly PackedJob[];
  /** All but the index and the checksums. */
  readonly files: readonly Entry[];
}

/** An archive that is cut, altered or unsafe to unpack. */
export class BadArchive extends Error {}

/** Equal for two entries that one stored object serves. */
export function objectId({ type, digest }: Entry): string {
  return `${type} ${digest}`;
}

const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r' };

/** As `sha256sum` writes it: a line whose name needs escapes starts with a backslash. */
export function checksumList(entries: readonly Entry[]): string {
  const lines = entries
    .filter(({ type }) => type !== 'folder')
    .map(({ path, digest }) => {
      const escaped = path.replace(/[\\\n\r]/g, (character) => ESCAPES[character]);
      return `${escaped === path ? '' : '\\'}${digest}  ${escaped}\n`;
    });
  return lines.join('');
}
