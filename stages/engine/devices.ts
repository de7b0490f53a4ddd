/** What the machine's processor and graphics cards can do. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { type Device, engineFolder, isInstalled, TENSORFLOW_VERSION } from './install.js';

export interface Hardware {
  readonly name: string;
  /** Whether it multiplies bfloat16 matrices by instructions of its own. */
  readonly bfloat16: boolean;
}

export function hardwareOf(device: Device): Hardware[] {
  if (device === 'cpu') {
    const bfloat16 = /\b(avx512|amx)_bf16\b/.test(readFileSync('/proc/cpuinfo', 'utf8'));
    return [{ name: cpus()[0]?.model ?? process.arch, bfloat16 }];
  }
  const query = ['--query-gpu=compute_cap,name', '--format=csv,noheader'];
  const { status, stdout } = spawnSync('nvidia-smi', query, { encoding: 'utf8' });
  const rows = status === 0 ? stdout.trim().split('\n') : [];
  // Tensor cores take bfloat16 from compute capability 8.0, Ampere.
  return rows.map((row) => ({ name: row.slice(row.indexOf(',') + 1).trim(), bfloat16: Number.parseFloat(row) >= 8 }));
}

export function engineName(device: Device): string {
  return `native TensorFlow ${TENSORFLOW_VERSION} (${device.toUpperCase()})`;
}

/** One line on the engines that are installed, and the devices that they would use. */
export function describeEngines(): string {
  const installed = (['cpu', 'gpu'] as const).filter(isInstalled).map((device) => {
    const names = hardwareOf(device).map(({ name, bfloat16 }) => `${name} with${bfloat16 ? '' : 'out'} bfloat16`);
    return `${engineName(device)} on ${names.join(', ') || 'no card'}, in ${engineFolder(device)}`;
  });
  return (
    installed.join('; ') || 'not installed: `graftline setup` installs it, and so does the first job that needs it'
  );
}
