/** What the runner refuses to go past. docs/pipelines.md states each of these. */
export const LIMITS = {
  /** Bytes in one pipeline file. */
  fileBytes: 8 * 1024 * 1024,
  /** Levels of lists and maps within one another, and of params that refer to params. */
  nesting: 64,
  /** Values in one file once its aliases are written out, and in one job once its references are. */
  values: 2_000_000,
  /** Files that one pipeline includes. */
  includes: 100,
  /** Jobs in one run. */
  jobs: 100_000,
  /** Bytes in one setting or variable: Linux passes a program no more than 128 KiB in one. */
  textBytes: 120_000,
  /** Bytes in what a command writes to $GRAFTLINE_METRICS. */
  metricsBytes: 16 * 1024 * 1024,
} as const;
