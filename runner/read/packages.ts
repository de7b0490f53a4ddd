/** The versions of the npm packages that a user's stage imports, and of all that they need in turn. */
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

interface Manifest {
  readonly name?: string;
  readonly version?: string;
  readonly dependencies?: Record<string, string>;
  readonly peerDependencies?: Record<string, string>;
}

function installedFolder(name: string, from: string): string | undefined {
  const folder = join(from, 'node_modules', name);
  if (existsSync(folder)) return realpathSync(folder);
  return dirname(from) === from ? undefined : installedFolder(name, dirname(from));
}

export function packageVersions(imported: Iterable<string>): Record<string, string> {
  const folders = new Set(imported);
  const versions = new Map<string, Set<string>>();
  for (const folder of folders) {
    const file = join(folder, 'package.json');
    const manifest: Manifest = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
    const name = manifest.name ?? basename(folder);
    versions.set(name, (versions.get(name) ?? new Set<string>()).add(manifest.version ?? 'unversioned'));
    for (const needed of Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })) {
      const found = installedFolder(needed, folder);
      if (found) folders.add(found);
    }
  }
  return Object.fromEntries([...versions].map(([name, all]) => [`package ${name}`, [...all].sort().join(', ')]));
}
