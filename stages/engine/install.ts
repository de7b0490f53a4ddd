/** Builds the native engine into a per-user cache: TensorFlow from its PyPI wheel, under TensorFlow.js's binding. */
import { existsSync } from 'node:fs';
import { mkdir, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export type Device = 'cpu' | 'gpu';

export const TENSORFLOW_VERSION = '2.21.0';
const BINDING_PACKAGE = '@tensorflow/tfjs-node-gpu';
const BINDING_VERSION: string = createRequire(import.meta.url)('../../../package.json').peerDependencies[
  BINDING_PACKAGE
];
const LIBRARIES = ['libtensorflow_cc.so.2', 'libtensorflow_framework.so.2'];

/**
 * TensorFlow uses no card unless it can open cuSOLVER, yet the library that opens it has every folder of NVIDIA's on its
 * search path but that one. So a link stands in a folder that is searched.
 */
const CUSOLVER = { link: 'nvidia/cublas/lib/libcusolver.so.11', target: '../../cusolver/lib/libcusolver.so.11' };

/**
 * TensorFlow greets from a static constructor, before it has read TF_CPP_MIN_LOG_LEVEL. This library is linked last, so
 * it starts first. The symbol is weak, so that a build without it merely greets.
 */
const QUIET_SOURCE = `#include "absl/base/log_severity.h"
namespace absl {
ABSL_NAMESPACE_BEGIN
__attribute__((weak)) void SetMinLogLevel(LogSeverityAtLeast);
ABSL_NAMESPACE_END
}
__attribute__((constructor)) static void quiet() {
  if (absl::SetMinLogLevel) absl::SetMinLogLevel(absl::LogSeverityAtLeast::kWarning);
}
`;

/** PyPI's CPU build for Arm goes by the plain name. The GPU build needs its dependencies, for CUDA's libraries. */
const WHEELS: Record<Device, { size: string; pip: string[] }> = {
  cpu: {
    size: '270 MB',
    pip: ['--no-deps', `${process.arch === 'x64' ? 'tensorflow-cpu' : 'tensorflow'}==${TENSORFLOW_VERSION}`],
  },
  gpu: { size: '4 GB with CUDA', pip: [`tensorflow[and-cuda]==${TENSORFLOW_VERSION}`] },
};

export function engineFolder(device: Device): string {
  const { GRAFTLINE_CACHE, XDG_CACHE_HOME } = process.env;
  const cache = GRAFTLINE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'graftline');
  return resolve(cache, `tensorflow-${TENSORFLOW_VERSION}-${device}-tfjs-${BINDING_VERSION}-${process.arch}`);
}

export function bindingPath(device: Device): string {
  return join(engineFolder(device), 'tfjs_binding.node');
}

export function isInstalled(device: Device): boolean {
  return existsSync(bindingPath(device)) && (device === 'cpu' || existsSync(join(engineFolder(device), CUSOLVER.link)));
}

/** Leaves the libraries and the compiled binding in `work`/engine. */
async function build(device: Device, work: string, report: (step: string) => void): Promise<void> {
  const { execa } = await import('execa');
  const attempt = async (what: string, program: string, args: string[]): Promise<void> => {
    const result = await execa(program, args, {
      cwd: work,
      env: { TMPDIR: work },
      reject: false,
      all: true,
      stdin: 'ignore',
    });
    if (!result.failed) return;
    const lastLines = result.all?.trim().split('\n').slice(-3).join(' ');
    const cause = result.code === 'ENOENT' ? `${program} was not found` : lastLines || result.shortMessage;
    throw new Error(`could not ${what}: ${cause}`);
  };
  const compiler = process.env.CXX || 'c++';
  const nodeHeaders = join(dirname(await realpath(process.execPath)), '../include/node');
  // Found out now, not after the download.
  await attempt('run a C++ compiler', compiler, ['--version']);
  if (!existsSync(join(nodeHeaders, 'node_api.h'))) throw new Error(`Node's headers are not in ${nodeHeaders}`);

  report(`downloading TensorFlow ${TENSORFLOW_VERSION} with pip (${WHEELS[device].size})`);
  // The Python version only picks a wheel: none of its Python is run.
  const pip = [
    'install',
    '--target=wheels',
    '--no-user',
    '--no-compile',
    '--only-binary=:all:',
    '--python-version=3.11',
  ];
  await attempt('download TensorFlow', 'python3', ['-m', 'pip', ...pip, ...WHEELS[device].pip]);
  // TensorFlow looks for CUDA in ../nvidia, as seen from its own libraries.
  await mkdir(join(work, 'engine/tensorflow'), { recursive: true });
  const kept = [...LIBRARIES.map((library) => `tensorflow/${library}`), ...(device === 'gpu' ? ['nvidia'] : [])];
  for (const path of kept) await rename(join(work, 'wheels', path), join(work, 'engine', path));
  if (device === 'gpu') await symlink(CUSOLVER.target, join(work, 'engine', CUSOLVER.link));

  report(`compiling the binding of ${BINDING_PACKAGE} ${BINDING_VERSION}`);
  // Packed, not installed: the package's own install script downloads an old TensorFlow from outside the registries.
  await attempt('download the binding', 'npm', [
    'pack',
    `${BINDING_PACKAGE}@${BINDING_VERSION}`,
    '--pack-destination=.',
  ]);
  await attempt('unpack the binding', 'tar', ['xzf', `tensorflow-tfjs-node-gpu-${BINDING_VERSION}.tgz`]);
  const shared = ['-std=c++17', '-O2', '-shared', '-fPIC', '-Iwheels/tensorflow/include'];
  await writeFile(join(work, 'quiet.cc'), QUIET_SOURCE);
  await attempt('compile the binding', compiler, [...shared, 'quiet.cc', '-o', 'engine/tensorflow/libquiet.so']);
  const compile = [
    [...shared, '-DNAPI_VERSION=8', '-DNODE_GYP_MODULE_NAME=tfjs_binding', `-I${nodeHeaders}`],
    ['package/binding/tfjs_backend.cc', 'package/binding/tfjs_binding.cc', '-o', 'engine/tfjs_binding.node'],
    ['-Lengine/tensorflow', ...LIBRARIES.map((library) => `-l:${library}`), '-Wl,-rpath,$ORIGIN/tensorflow'],
    ['-Wl,--no-as-needed', '-lquiet'],
  ];
  await attempt('compile the binding', compiler, compile.flat());
  await attempt('load the binding', process.execPath, ['-e', 'require("./engine/tfjs_binding.node")']);
}

/** Installs the engine unless it is there. Safe to call from several processes at once. */
export async function installEngine(device: Device, report: (step: string) => void): Promise<void> {
  if (isInstalled(device)) return;
  if (process.platform !== 'linux') throw new Error('the native engine is built for Linux only');
  const folder = engineFolder(device);
  const work = `${folder}.partial`;
  await mkdir(dirname(folder), { recursive: true });
  report('installing the native engine, once');
  const { lock } = await import('proper-lockfile');
  const release = await lock(folder, {
    realpath: false,
    stale: 30_000,
    retries: { retries: 7200, factor: 1, minTimeout: 500 },
  });
  try {
    if (isInstalled(device)) return;
    await rm(work, { recursive: true, force: true });
    await mkdir(work);
    await build(device, work, report);
    await rm(folder, { recursive: true, force: true });
    await rename(join(work, 'engine'), folder);
  } finally {
    await rm(work, { recursive: true, force: true });
    await release();
  }
}
