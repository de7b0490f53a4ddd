/** Builds the native engine into a per-user cache: TensorFlow from its PyPI wheel, under TensorFlow.js's binding. */
import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { lock } from 'proper-lockfile';

const TENSORFLOW_VERSION = '2.21.0';
const BINDING_PACKAGE = '@tensorflow/tfjs-node-gpu';
const BINDING_VERSION: string = createRequire(import.meta.url)('../../../package.json').peerDependencies[
  BINDING_PACKAGE
];
const LIBRARIES = ['libtensorflow_cc.so.2', 'libtensorflow_framework.so.2'];

export const NATIVE_ENGINE = `native TensorFlow ${TENSORFLOW_VERSION} (CPU)`;

function engineFolder(): string {
  const { GRAFTLINE_CACHE, XDG_CACHE_HOME } = process.env;
  const cache = GRAFTLINE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'graftline');
  return resolve(cache, `tensorflow-${TENSORFLOW_VERSION}-tfjs-${BINDING_VERSION}-${process.arch}`);
}

export function bindingPath(): string {
  return join(engineFolder(), 'tfjs_binding.node');
}

export function describeEngine(): string {
  return existsSync(bindingPath())
    ? `${NATIVE_ENGINE} in ${engineFolder()}`
    : 'not installed: `graftline setup` installs it, and so does the first job that needs it';
}

async function attempt(what: string, program: string, args: string[], cwd: string): Promise<void> {
  const result = await execa(program, args, { cwd, reject: false, all: true, stdin: 'ignore' });
  if (!result.failed) return;
  const lastLines = result.all?.trim().split('\n').slice(-3).join(' ');
  const cause = result.code === 'ENOENT' ? `${program} was not found` : lastLines || result.shortMessage;
  throw new Error(`could not ${what}: ${cause}`);
}

/** Leaves the libraries and the compiled binding in `work`/engine. */
async function build(work: string, report: (step: string) => void): Promise<void> {
  const compiler = process.env.CXX || 'c++';
  const nodeHeaders = join(dirname(await realpath(process.execPath)), '../include/node');
  // Found out now, not after a download of 270 MB.
  await attempt('run a C++ compiler', compiler, ['--version'], work);
  if (!existsSync(join(nodeHeaders, 'node_api.h'))) throw new Error(`Node's headers are not in ${nodeHeaders}`);

  report(`downloading TensorFlow ${TENSORFLOW_VERSION} with pip (270 MB)`);
  // PyPI's CPU build for Arm goes by the plain name. The Python version only picks a wheel: its Python is never run.
  const wheel = `${process.arch === 'x64' ? 'tensorflow-cpu' : 'tensorflow'}==${TENSORFLOW_VERSION}`;
  const download = ['download', '--no-deps', '--only-binary=:all:', '--python-version=3.11', wheel];
  await attempt('download TensorFlow', 'python3', ['-m', 'pip', ...download], work);
  const [wheelFile] = await readdir(work);
  await attempt('unpack TensorFlow', 'python3', ['-m', 'zipfile', '--extract', wheelFile, '.'], work);

  report(`compiling the binding of ${BINDING_PACKAGE} ${BINDING_VERSION}`);
  // Packed, not installed: the package's own install script downloads an old TensorFlow from outside the registries.
  await attempt('download the binding', 'npm', ['pack', `${BINDING_PACKAGE}@${BINDING_VERSION}`], work);
  await attempt('unpack the binding', 'tar', ['xzf', `tensorflow-tfjs-node-gpu-${BINDING_VERSION}.tgz`], work);
  await mkdir(join(work, 'engine'));
  for (const library of LIBRARIES) await rename(join(work, 'tensorflow', library), join(work, 'engine', library));
  const compile = [
    ['-std=c++17', '-O2', '-shared', '-fPIC', '-DNAPI_VERSION=8', '-DNODE_GYP_MODULE_NAME=tfjs_binding'],
    [`-I${nodeHeaders}`, '-Itensorflow/include', 'package/binding/tfjs_backend.cc', 'package/binding/tfjs_binding.cc'],
    ['-Lengine', ...LIBRARIES.map((library) => `-l:${library}`), '-Wl,-rpath,$ORIGIN'],
    ['-o', 'engine/tfjs_binding.node'],
  ];
  await attempt('compile the binding', compiler, compile.flat(), work);
  await attempt('load the binding', process.execPath, ['-e', 'require("./engine/tfjs_binding.node")'], work);
}

/** Installs the engine unless it is there. Safe to call from several processes at once. */
export async function installEngine(report: (step: string) => void): Promise<string> {
  if (existsSync(bindingPath())) return describeEngine();
  if (process.platform !== 'linux') throw new Error('the native engine is built for Linux only');
  const folder = engineFolder();
  const work = `${folder}.partial`;
  await mkdir(dirname(folder), { recursive: true });
  report('installing the native engine, once');
  const release = await lock(folder, { realpath: false, retries: { retries: 7200, factor: 1, minTimeout: 500 } });
  try {
    if (!existsSync(bindingPath())) {
      await rm(work, { recursive: true, force: true });
      await mkdir(work);
      await build(work, report);
      await rm(folder, { recursive: true, force: true });
      await rename(join(work, 'engine'), folder);
    }
  } finally {
    await rm(work, { recursive: true, force: true });
    await release();
  }
  return describeEngine();
}
