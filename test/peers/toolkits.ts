/** The Python toolkits that training is checked and timed against, and our scripts for them. */
import { join } from 'node:path';
import { peerProgram } from '../compare/peers.js';

const TORCH = 'torch==2.16.0';

/** One environment for all comparisons that need PyTorch, as a copy of it takes gigabytes. */
export const PYTORCH = [TORCH, 'numpy', 'transformers==5.27.1', 'sentencepiece==0.2.3'];
/** JoeyNMT imports importlib_metadata without depending on it. */
export const TOOLKITS = [TORCH, 'joeynmt==2.3.0', 'importlib_metadata', 'ctranslate2==4.9.5', 'safetensors'];

/** The command that runs one of the scripts beside this file's source. */
export async function script(name: string, packages: readonly string[]): Promise<[string, ...string[]]> {
  return [await peerProgram('python', packages), '-B', join(import.meta.dirname, '../../../test/peers', name)];
}
