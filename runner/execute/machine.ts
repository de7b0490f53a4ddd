/** The provenance that every result has, from the machine on which its job ran. */
import { cpus as processors } from 'node:os';
import type { Json } from '../stage.js';
import { VERSION } from '../version.js';

let machine: Record<string, Json> | undefined;

export function machineFacts({ cpus, gpus }: { readonly cpus: number; readonly gpus: number }): Record<string, Json> {
  const { version: node, platform, arch } = process;
  machine ??= {
    graftline: VERSION,
    node,
    system: `${platform} ${arch}`,
    processor: processors()[0]?.model ?? 'unknown',
  };
  return { ...machine, cpus, gpus };
}
