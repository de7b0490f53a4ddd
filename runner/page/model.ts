/** What a report holds: the contract between the command that writes it and the script in its page. */
import type { Setup } from '../diff/settings.js';
import type { Variant } from '../expand/job.js';
import type { Direction, Matrix } from '../stage.js';
import type { Look, State, Table } from '../table/model.js';

export const REPORT_FORMAT = 1;

/** Names a compressed value elsewhere in the file, which the page opens only when it is looked at. */
export interface Packed<Value> {
  readonly id: number;
  /** Never there: it only carries the type. */
  readonly value?: Value;
}

export interface PageFile {
  /** The input or output that it is. */
  readonly role: string;
  readonly name: string;
  readonly digest: string;
  readonly size: number;
}

export interface PageJob extends Setup {
  readonly variant: Variant;
  readonly state: State;
  readonly reason?: string;
  readonly parents: readonly number[];
  /** The user's own files that it reads: data and code. */
  readonly sources: readonly PageFile[];
  readonly result?: {
    readonly key: string;
    readonly seconds: number;
    readonly created: string;
    readonly outputs: readonly PageFile[];
    /** The command, or the stage's name and versions, with the digests of programs and probes. */
    readonly code: Readonly<Record<string, string>>;
    readonly metrics: Readonly<Record<string, string>>;
    readonly provenance: Readonly<Record<string, string>>;
  };
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export const NODE = { width: 160, height: 58 };

export interface PageGraph {
  readonly width: number;
  readonly height: number;
  /** Each at its centre. */
  readonly nodes: readonly (Point & { readonly stage: string; readonly uses: string })[];
  readonly edges: readonly { readonly from: string; readonly to: string; readonly points: readonly Point[] }[];
}

/** One table, against each baseline that a reader may choose. The first is the one that was asked for. */
export type TableViews = readonly { readonly against: Variant; readonly table: Packed<Table> }[];

export interface Curve {
  readonly job: number;
  readonly points: readonly Readonly<Record<string, number>>[];
}

/** One metric's curves from all the jobs of a stage. */
export interface CurveSet {
  readonly stage: string;
  readonly metric: string;
  readonly x: string;
  readonly fields: readonly string[];
  /** Some curves had too many points to show them all. */
  readonly isThinned: boolean;
  readonly curves: Packed<Curve[]>;
}

export interface MatrixSet {
  readonly stage: string;
  readonly jobs: readonly { readonly job: number; readonly matrices: Packed<Matrix[]> }[];
}

/** Lines of text. Several texts are packed together, line by line, since variants say much the same. */
export interface PackedText {
  readonly bundle: Packed<string[][]>;
  readonly place: number;
}

export interface PageSystem {
  readonly job: number;
  /** Only systems with the same one can be set side by side. */
  readonly testSet: string;
  /** How many sentences it has, of which the page may hold only the first. */
  readonly count: number;
  readonly output: PackedText;
  readonly context: Readonly<Record<string, PackedText>>;
  readonly scores: Packed<Record<string, number[]>>;
}

export interface SentenceSet {
  readonly stage: string;
  readonly better: Readonly<Record<string, Direction>>;
  readonly systems: readonly PageSystem[];
}

export interface PageData {
  readonly format: typeof REPORT_FORMAT;
  readonly version: string;
  readonly title: string;
  readonly description: string;
  readonly replicates: readonly string[];
  readonly look: Look;
  readonly jobs: readonly PageJob[];
  readonly graph: PageGraph;
  readonly tables: readonly TableViews[];
  readonly curves: readonly CurveSet[];
  readonly matrices: readonly MatrixSet[];
  readonly sentences: readonly SentenceSet[];
  readonly warnings: readonly string[];
}
