/** The files of a pretrained model, in a folder or on the hub. Each is fetched when it is first asked for. */
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type Job } from '../../runner/stage.js';
import { readSafetensors } from '../model/safetensors.js';
import type { Weights } from '../model/weights.js';
import type { PretrainedSettings } from './settings.js';

export interface PretrainedJob extends Pick<Job, 'signal' | 'progress' | 'checkpoint'> {
  readonly inputs: { readonly folder: string | undefined };
  readonly settings: PretrainedSettings;
}

export class ModelFiles {
  constructor(
    /** What messages call the model: its name or its folder. */
    readonly title: string,
    /** The path of a file on this machine, or undefined if the model has no such file. */
    readonly find: (name: string) => Promise<string | undefined>,
  ) {}

  static async open(job: PretrainedJob): Promise<ModelFiles> {
    const { folder } = job.inputs;
    if (folder !== undefined)
      return new ModelFiles(folder, async (name) => (existsSync(join(folder, name)) ? join(folder, name) : undefined));
    const name = job.settings.name as string;
    return new ModelFiles(name, await (await import('./hub.js')).openRepository(name, job.settings.revision, job));
  }

  async path(name: string): Promise<string> {
    const path = await this.find(name);
    if (path === undefined) throw new InputError(`${this.title} has no ${name}.`);
    return path;
  }

  /** A JSON object. With `absent`, the file may be missing. */
  async json<Content extends object>(name: string, absent?: Content): Promise<Content> {
    if (absent && !(await this.find(name))) return absent;
    const path = await this.path(name);
    try {
      const content = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)));
      if (Array.isArray(content) || typeof content !== 'object' || !content) throw new Error('it is no object');
      return content;
    } catch (error) {
      throw new InputError(`${this.title}/${name} cannot be read as JSON: ${(error as Error).message}.`);
    }
  }

  /** As float32, under the file's own names. Tied weights may share their data. */
  async weights(): Promise<Weights> {
    const path = (await this.find('model.safetensors')) ?? (await this.find('pytorch_model.bin'));
    if (path === undefined) throw new InputError(`${this.title} has neither model.safetensors nor pytorch_model.bin.`);
    try {
      if (path.endsWith('.bin')) return await (await import('./torch.js')).readTorchWeights(path);
      return (await readSafetensors(path)).weights;
    } catch (error) {
      if (!(await isLfsPointer(path))) throw error;
      throw new InputError(`${path} only points to the weights: run \`git lfs pull\` in its folder.`);
    }
  }
}

/** What `git clone` leaves in place of a large file when Git LFS is not installed. */
async function isLfsPointer(path: string): Promise<boolean> {
  return (await stat(path)).size < 1024 && (await readFile(path, 'utf8')).startsWith('version https://git-lfs');
}
