/**
 * Joins the compiled modules of `run` and `status` into one script, and keeps its bytecode beside it: finding and
 * compiling a hundred modules would be a third of a rerun. cli/main.ts loads it. The modules stay where they are, for the
 * other commands, the library and the programs that jobs start.
 */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, type Plugin } from 'esbuild';

const RUNNER = fileURLToPath(new URL('../runner/', import.meta.url));
const CLI = join(RUNNER, 'cli');
const BUNDLE = join(CLI, 'bundle');

/** What is loaded lazily from cli/ and still goes in. The rest there belongs to other commands. */
const COMMANDS = ['program.js', 'run.js', 'status.js'];
/** better-sqlite3 must fit the addon that is installed with it, so package.json names its exact version. */
const PACKAGES = ['better-sqlite3', 'commander', 'get-east-asian-width', 'yaml'];
/** Packages that stay outside and can be required. Node 20.17 cannot require an ES module. */
const COMMON_JS = ['esbuild'];

const boundary: Plugin = {
  name: 'boundary',
  setup(bundler): void {
    bundler.onResolve({ filter: /./ }, ({ path, importer, kind }) => {
      if (!importer.startsWith(RUNNER) || isBuiltin(path) || PACKAGES.includes(path)) return undefined;
      const file = path.startsWith('.') ? join(dirname(importer), path) : undefined;
      const isLazy = kind === 'dynamic-import';
      const isOtherCommand = isLazy && file && dirname(file) === CLI && !COMMANDS.includes(basename(file));
      if (file?.startsWith(RUNNER) && !isOtherCommand) return undefined;
      if (isLazy || COMMON_JS.includes(path)) return { path: file ? `./${relative(CLI, file)}` : path, external: true };
      return { errors: [{ text: `"run" or "status" reaches this module, so it must load "${path}" with import()` }] };
    });
    // Each module finds its neighbours from where it lies itself.
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (!path.startsWith(RUNNER)) return undefined;
      const url = `new URL(${JSON.stringify(relative(CLI, path))}, mainUrl).href`;
      return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url) };
    });
  },
};

const { outputFiles } = await build({
  entryPoints: [join(CLI, 'start.js')],
  bundle: true,
  write: false,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  banner: { js: '(function (require, importModule, mainUrl) { "use strict"; const module = {};' },
  footer: { js: 'return module.exports; })' },
  logLevel: 'warning',
  // What better-sqlite3 would find its addon with, were it not told the path.
  external: ['bindings'],
  plugins: [boundary],
});
// A script cannot import by itself. esbuild writes double quotes, so an import with single ones lies within a string.
const text = outputFiles[0].text.replace(/\bimport\((?!')/g, 'importModule(');

// Otherwise V8 leaves each function until it is called. It takes bytecode only under the flags that it was saved with.
setFlagsFromString('--no-lazy');
const script = new Script(text, { filename: 'graftline/dist/runner/cli/bundle/start.js' });
setFlagsFromString('--lazy');

rmSync(BUNDLE, { recursive: true, force: true });
mkdirSync(BUNDLE);
writeFileSync(join(BUNDLE, 'start.js'), text);
writeFileSync(
  join(BUNDLE, `start.js.${process.version}-${process.platform}-${process.arch}`),
  script.createCachedData(),
);
for (const name of PACKAGES) {
  const folder = join(RUNNER, '../../node_modules', name);
  for (const file of readdirSync(folder).filter((file) => /^license/i.test(file)))
    copyFileSync(join(folder, file), join(BUNDLE, `LICENSE.${name}`));
}
