/** Chooses a job's engine: the native one, installed on first need, or else WebAssembly. */
import { InputError, type Job } from '../../runner/stage.js';
import { hardwareOf } from './devices.js';
import type { Backend, Engine } from './graph.js';
import { installEngine } from './install.js';
import { loadNativeEngine } from './native.js';

export type EngineJob = Pick<Job, 'cpus' | 'gpus' | 'progress' | 'warn' | 'provenance'>;

async function loadWasm(): Promise<Engine> {
  return (await import('./wasm.js')).loadWasmEngine();
}

async function chooseEngine(job: EngineJob): Promise<Engine> {
  const wanted = process.env.GRAFTLINE_ENGINE || 'auto';
  if (!['auto', 'native', 'wasm'].includes(wanted)) {
    throw new InputError(`GRAFTLINE_ENGINE is "${wanted}", but must be auto, native or wasm.`);
  }
  const device = job.gpus > 0 ? 'gpu' : 'cpu';
  if (wanted === 'wasm' && device === 'cpu') return loadWasm();
  try {
    if (device === 'gpu' && hardwareOf(device).length === 0) throw new Error('nvidia-smi lists no card');
    await installEngine(device, (detail) => job.progress({ done: 0, detail }));
    return loadNativeEngine(device, job.cpus);
  } catch (error) {
    const cause = (error as Error).message;
    if (device === 'gpu') throw new InputError(`This job asks for a GPU, but ${cause}. To use the CPU, set gpus: 0.`);
    if (wanted === 'native') throw new InputError(`The native engine is not available: ${cause}`);
    job.warn(`Using the slow WebAssembly engine (${cause}). For the fast one, mend that and run \`graftline setup\`.`);
    return loadWasm();
  }
}

export async function openEngine(job: EngineJob, precision: 'mixed' | 'float32'): Promise<Backend> {
  const engine = await chooseEngine(job);
  const productType = precision === 'mixed' ? engine.fastType : 'float32';
  job.provenance({ engine: engine.name, threads: job.cpus, products: productType });
  if (job.gpus > 0) job.provenance({ card: [...new Set(hardwareOf('gpu').map(({ name }) => name))].join(' or ') });
  return { engine, productType };
}
