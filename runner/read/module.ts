/** A user's own stage: bundled with its local imports, so that what is hashed is what runs. */
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, extname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Loader, type Metafile, type Plugin } from 'esbuild';
import { sha256 } from '../digest.js';
import { located, messageOf } from '../errors.js';
import { definitionIn } from './exported.js';
import type { StageModule, Work } from './model.js';
import { packageVersions } from './packages.js';

const STAGE_INTERFACE = fileURLToPath(new URL('../stage.js', import.meta.url));
const LOADERS: Record<string, Loader> = { '.ts': 'ts', '.mts': 'ts', '.cts': 'ts', '.json': 'json', '.txt': 'text' };
const RESOLVING = Symbol('resolving');

/** Notes each local file's digest and each installed package's folder. Packages stay out of the bundle. */
function recorder(entry: string, files: Record<string, string>, packages: Set<string>): Plugin {
  return {
    name: 'graftline',
    setup(bundler): void {
      bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
        if (pluginData === RESOLVING) return undefined;
        const isRequire = kind === 'require-call';
        if (path === 'graftline') return { path: STAGE_INTERFACE, external: !isRequire };
        const found = await bundler.resolve(path, { kind, resolveDir, pluginData: RESOLVING });
        const folder = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(found.path)?.[0];
        if (!folder) return undefined;
        packages.add(folder);
        return { path: found.path, external: true };
      });
      bundler.onLoad({ filter: /./ }, ({ path }) => {
        if (path === STAGE_INTERFACE) return undefined;
        const contents = readFileSync(path);
        files[path === entry ? 'module' : `import ${relative(dirname(entry), path)}`] = sha256(contents);
        return { contents, loader: LOADERS[extname(path)] ?? 'js' };
      });
    },
  };
}

/** An import from a data: URL takes only URLs, not paths. */
function withUrls(bundle: string, paths: Iterable<string>): string {
  let text = bundle;
  for (const path of paths) text = text.replaceAll(JSON.stringify(path), JSON.stringify(pathToFileURL(path).href));
  return text;
}

function detoursIn({ inputs }: Metafile): string[] {
  const stem = (path: string): string => path.replace(/\.[cm]?[jt]s$|\/$/, '');
  return Object.entries(inputs).flatMap(([importer, { imports }]) =>
    imports.flatMap(({ path, external, original = 'graftline' }) => {
      const isDirect =
        original.startsWith('.') && join('/', path).startsWith(stem(join('/', importer, '..', original)));
      return external || original === 'graftline' || isDirect ? [] : [original];
    }),
  );
}

async function bundleModule(entry: string): Promise<Omit<StageModule, 'path'>> {
  const files: Record<string, string> = {};
  const packages = new Set<string>();
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    absWorkingDir: dirname(entry),
    outfile: join(dirname(entry), 'stage.mjs'),
    bundle: true,
    write: false,
    metafile: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    sourcemap: 'inline',
    sourceRoot: `${pathToFileURL(dirname(entry)).href}/`,
    // A tsconfig.json could change the code without being in the key.
    tsconfigRaw: {},
    logLevel: 'silent',
    banner: {
      js: `const require = (await import('node:module')).createRequire(${JSON.stringify(STAGE_INTERFACE)});`,
    },
    plugins: [recorder(entry, files, packages)],
  }).catch((failure: BuildFailure) => {
    const lines = failure.errors.map(({ text, location: at }) =>
      located(at ? { file: join(dirname(entry), at.file), line: at.line, column: at.column + 1 } : undefined, text),
    );
    throw new Error(lines.join('\n'));
  });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
  const imported = imports.filter(({ path, kind }) => path.startsWith('/') && kind !== 'require-call');
  const bundle = withUrls(outputFiles[0].text, new Set(imported.map(({ path }) => path)));
  return { bundle, identity: { ...files, ...packageVersions(packages) }, detours: detoursIn(metafile) };
}

/** A program that uses the library may load several modules at once. */
let loading = 0;
let ownWrite = process.stdout.write;

/** What a module prints while it loads must not end up in the output of --json. */
async function importQuietly(url: string): Promise<Record<string, unknown>> {
  if (loading++ === 0) ownWrite = process.stdout.write;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    return await import(url);
  } finally {
    if (--loading === 0) process.stdout.write = ownWrite;
  }
}

export async function loadModule(path: string): Promise<Work> {
  if (!existsSync(path)) throw new Error('there is no such file');
  const module = { path, ...(await bundleModule(realpathSync(path))) };
  const url = `data:text/javascript;base64,${Buffer.from(module.bundle).toString('base64')}`;
  try {
    return { kind: 'module', definition: definitionIn(await importQuietly(url)), module };
  } catch (error) {
    throw new Error(messageOf(error).replaceAll(url, path));
  }
}
