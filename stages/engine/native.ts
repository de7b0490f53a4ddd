/** Runs programs on native TensorFlow, through the binding of @tensorflow/tfjs-node-gpu. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { engineName, hardwareOf } from './devices.js';
import type { Engine, Program, Session, Tensor, Values } from './graph.js';
import { bindingPath, type Device, engineFolder } from './install.js';
import { SavedModel } from './saved-model.js';

interface Binding {
  readonly TF_FLOAT: number;
  readonly TF_INT32: number;
  createTensor(shape: readonly number[], dtype: number, data: Float32Array | Int32Array): number;
  isUsingGpuDevice(): boolean;
  deleteTensor(id: number): void;
  tensorDataSync(id: number): Float32Array | Int32Array;
  loadSavedModel(folder: string, tags: string): number;
  deleteSavedModel(id: number): void;
  /** The names are joined by commas. */
  runSavedModel(id: number, inputs: number[], feeds: string, fetches: string): { id: number; shape: number[] }[];
}

class NativeSession implements Session {
  readonly #binding: Binding;
  readonly #model: SavedModel;
  readonly #id: number;

  constructor(binding: Binding, programs: readonly Program[], device: Device) {
    this.#binding = binding;
    this.#model = new SavedModel(programs, device);
    const folder = mkdtempSync(join(tmpdir(), 'graftline-graph-'));
    try {
      writeFileSync(join(folder, 'saved_model.pbtxt'), this.#model.text);
      this.#id = binding.loadSavedModel(folder, 'serve');
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  run<Input extends string, Output extends string>(
    program: Program<Input, Output>,
    inputs: Readonly<Record<Input, Values>>,
  ): Record<Output, Values> {
    const binding = this.#binding;
    const outputs = Object.entries<Tensor>(program.outputs);
    const fetches = [...outputs.map(([, tensor]) => this.#model.nameOf(tensor)), this.#model.endOf(program)];
    const feeds: string[] = [];
    const held: number[] = [];
    try {
      for (const [name, tensor] of Object.entries<Tensor>(program.inputs)) {
        const feed = this.#model.feedOf(tensor);
        if (!feed) continue;
        const { shape, data } = inputs[name as Input];
        held.push(binding.createTensor(shape, tensor.dtype === 'int32' ? binding.TF_INT32 : binding.TF_FLOAT, data));
        feeds.push(feed);
      }
      const results = binding.runSavedModel(this.#id, held, feeds.join(), fetches.join());
      held.push(...results.map(({ id }) => id));
      const values = outputs.map(([name], i) => {
        return [name, { shape: results[i].shape, data: binding.tensorDataSync(results[i].id) }];
      });
      return Object.fromEntries(values);
    } finally {
      for (const id of held) binding.deleteTensor(id);
    }
  }

  close(): void {
    this.#binding.deleteSavedModel(this.#id);
  }
}

const REQUIRED_VARIABLES: Record<Device, Record<string, string>> = {
  // With oneDNN off, the bytes of a matrix product vary with the number of threads.
  cpu: { TF_ENABLE_ONEDNN_OPTS: '1' },
  gpu: {
    TF_ENABLE_ONEDNN_OPTS: '0',
    // The embeddings' gradient is our one sum whose order would vary. TF_DETERMINISTIC_OPS would fix that too, but it
    // also takes the loss's gradient, [tokens, vocabulary], through the processor.
    TF_USE_DETERMINISTIC_SEGMENT_REDUCTIONS: '1',
    // Otherwise float32 products keep only 10 bits of each operand's fraction.
    NVIDIA_TF32_OVERRIDE: '0',
  },
};

/** TensorFlow reads its thread counts once, so the first call in a process decides them. */
export function loadNativeEngine(device: Device, threads: number): Engine {
  process.env.TF_NUM_INTRAOP_THREADS = String(threads);
  process.env.TF_NUM_INTEROP_THREADS ??= String(Math.min(threads, 2));
  Object.assign(process.env, REQUIRED_VARIABLES[device]);
  if (device === 'gpu') {
    // Otherwise a job takes all of the card's memory at its start.
    process.env.TF_FORCE_GPU_ALLOW_GROWTH ??= 'true';
    // Some kernels are compiled on first use, and would otherwise be so by whatever CUDA the machine has.
    process.env.XLA_FLAGS ??= `--xla_gpu_cuda_data_dir="${join(engineFolder(device), 'nvidia/cuda_nvcc')}"`;
  }
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  const binding: Binding = createRequire(import.meta.url)(bindingPath(device));
  if (device === 'gpu' && !binding.isUsingGpuDevice()) {
    throw new Error("TensorFlow finds no card that it can use. Check NVIDIA's driver and CUDA_VISIBLE_DEVICES");
  }
  const hardware = hardwareOf(device);
  const hasBfloat16 = hardware.length > 0 && hardware.every(({ bfloat16 }) => bfloat16);
  return {
    name: engineName(device),
    fastType: hasBfloat16 ? 'bfloat16' : 'float32',
    load: (programs) => new NativeSession(binding, programs, device),
  };
}
