/** Sizes and durations, as people type and read them. */

const SIZE_UNITS = 'KMGT';
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** Bytes in "512M", "4G" or "1.5 GiB". As in Slurm, units are powers of 1024. */
export function parseSize(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?) ?([KMGT])(?:I?B)?$/.exec(text.toUpperCase());
  return match ? Math.round(Number(match[1]) * 1024 ** (SIZE_UNITS.indexOf(match[2]) + 1)) : undefined;
}

/** Seconds in "90s", "2h", "1h30m", "3d" or "02:30:00". */
export function parseDuration(text: string): number | undefined {
  const clock = /^(?:(\d+)-)?(\d+):(\d\d):(\d\d)$/.exec(text);
  if (clock) return parseDuration(`${clock[1] ?? 0}d${clock[2]}h${clock[3]}m${clock[4]}s`);
  const compact = text.toLowerCase().replaceAll(' ', '').replace('min', 'm');
  if (!/^(\d+(\.\d+)?[smhd])+$/.test(compact)) return undefined;
  return [...compact.matchAll(/([\d.]+)(.)/g)].reduce((sum, [, count, unit]) => sum + Number(count) * SECONDS[unit], 0);
}

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), SIZE_UNITS.length);
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${SIZE_UNITS[power - 1]}B`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  const minutes = Math.round(whole / 60);
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
