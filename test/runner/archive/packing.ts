/** Archives as tests make, open and alter them. */
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { extract, type Header, pack } from 'tar-stream';
import { checksumList, type Index } from '../../../runner/archive/format.js';
import { scratch } from '../../stages/harness.js';
import { Rig } from '../rig.js';

// biome-ignore lint/suspicious/noExplicitAny: tests reach into JSON, and give it shapes that no type allows.
export type Parsed = any;

export const sha256 = (bytes: Buffer | string): string => createHash('sha256').update(bytes).digest('hex');

/** Archives the rig's pipeline into a new folder, and gives the archive's path. */
export async function archive(rig: Rig, ...args: string[]): Promise<string> {
  const file = join(scratch(), 'study.tar.gz');
  await rig.expect(0, 'archive', 'p.yaml', '-o', file, ...args);
  return file;
}

export function emptyRig(env: Rig['env'] = {}): Rig {
  const rig = new Rig('');
  rmSync(rig.path('p.yaml'));
  Object.assign(rig.env, env);
  return rig;
}

export async function restored(file: string, ...args: string[]): Promise<Rig> {
  const rig = emptyRig();
  await rig.expect(0, 'restore', file, '.', ...args);
  return rig;
}

/** With the system's tar. Gives the archive's one folder. */
export async function untarred(file: string, name = 'p'): Promise<string> {
  const folder = scratch();
  await execa('tar', ['xzf', file, '-C', folder]);
  return join(folder, name);
}

export const tarText = (file: string): string => gunzipSync(readFileSync(file)).toString();

export interface TarEntry {
  header: Partial<Header> & { name: string };
  body: Buffer;
}

export class Forgery {
  private constructor(public entries: TarEntry[]) {}

  static async of(file: string): Promise<Forgery> {
    const tar = extract();
    tar.end(gunzipSync(readFileSync(file)));
    const entries: TarEntry[] = [];
    for await (const entry of tar) {
      const { name, type, mode } = entry.header;
      entries.push({ header: { name, type, mode }, body: await buffer(entry as AsyncIterable<Buffer>) });
    }
    return new Forgery(entries);
  }

  entry(path: string): TarEntry {
    const entry = this.entries.find(({ header }) => header.name === `p/${path}`);
    if (!entry) throw new Error(`no ${path} among ${this.entries.map(({ header }) => header.name)}`);
    return entry;
  }

  add(name: string, header: Partial<Header> = {}, text = ''): void {
    this.entries.push({ header: { name, type: 'file', ...header }, body: Buffer.from(text) });
  }

  editJson(path: string, edit: (value: Parsed) => void): void {
    const value = JSON.parse(this.entry(path).body.toString());
    edit(value);
    this.entry(path).body = Buffer.from(JSON.stringify(value));
  }

  /** Makes the index and the checksums agree with the entries, as a careful forger would. */
  declare(edit: (index: Index) => void = () => undefined): void {
    const files = this.entries.map(({ header: { name, type }, body }) => ({
      path: name.slice('p/'.length).replace(/\/$/, ''),
      ...(type === 'directory' ? { type: 'folder' as const } : { type: 'file' as const, digest: sha256(body) }),
      size: body.length,
    }));
    this.editJson(files[0].path, (index) => edit(Object.assign(index, { files: files.slice(2) })));
    const [index, checksums] = this.entries;
    const own = { ...files[0], digest: sha256(index.body) };
    checksums.body = Buffer.from(checksumList([own, ...JSON.parse(index.body.toString()).files]));
  }

  async tar(): Promise<Buffer> {
    const tar = pack();
    for (const { header, body } of this.entries) tar.entry(header, body);
    tar.finalize();
    return buffer(tar as AsyncIterable<Buffer>);
  }

  async save(): Promise<string> {
    return saved(gzipSync(await this.tar()));
  }
}

export function saved(bytes: Buffer): string {
  const file = join(scratch(), 'other.tar.gz');
  writeFileSync(file, bytes);
  return file;
}
