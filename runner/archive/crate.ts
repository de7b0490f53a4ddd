/** ro-crate-metadata.json, by RO-Crate 1.1: https://w3id.org/ro/crate/1.1 */
import { type Job, jobName, singlesOf } from '../expand/job.js';
import { RESERVED_FILES } from '../read/work.js';
import { type Entry, fingerprint, pathIn, sizeOf } from '../store/content.js';
import { byAge } from '../store/results.js';
import { counted } from '../words.js';
import { type Index, NAMES } from './format.js';
import type { Places } from './places.js';
import type { PackedResult } from './result-members.js';

type Entity = { readonly '@id': string } & Readonly<Record<string, unknown>>;

export interface About {
  readonly name: string;
  readonly description: string;
  /** An SPDX identifier or a URL. */
  readonly license?: string;
}

const NO_LICENSE = 'No license was stated. Ask the authors before reusing these files.';

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  html: 'text/html',
  json: 'application/json',
  log: 'text/plain',
  txt: 'text/plain',
  yaml: 'application/yaml',
  yml: 'application/yaml',
};

const link = (id: string): Entity => ({ '@id': id });

/** A path as a relative IRI: other scripts than Latin stay as they are. */
function encoded(path: string): string {
  return path.replace(/[^\w./=,+@~\p{L}\p{M}\p{N}-]/gu, (character) => encodeURIComponent(character));
}

const idOf = ({ path, type }: Entry): string => encoded(path) + (type === 'folder' ? '/' : '');

function dataEntity(entry: Entry): Entity {
  const { path, type, size, digest } = entry;
  if (type === 'folder') return { '@id': idOf(entry), '@type': 'Dataset', name: path };
  const encodingFormat = MEDIA_TYPES[/\.(html|json|log|txt|ya?ml)$/.exec(path)?.[1] ?? ''];
  return { '@id': idOf(entry), '@type': 'File', name: path, contentSize: String(size), encodingFormat, sha256: digest };
}

function licenseEntity(license: string): Entity {
  const url = /^https?:\/\//.test(license) ? license : `https://spdx.org/licenses/${license}`;
  return { '@id': url, '@type': 'CreativeWork', name: license, description: `The license at ${url}` };
}

/** A file that is not there cannot be a data entity, so it is described as a contextual one. */
function leftOutEntity({ path, content }: Index['leftOut'][number]): Entity {
  return {
    '@id': `#left-out/${encoded(path)}`,
    '@type': 'CreativeWork',
    name: path,
    description: `An input of ${sizeOf(content)} bytes that is not in this crate: ${fingerprint(content)}`,
  };
}

function actions(
  results: readonly PackedResult[],
  places: Places,
  ids: ReadonlyMap<string, string>,
  tool: string,
): Entity[] {
  const byJob = new Map<Job, PackedResult>(results.map((each) => [each.job, each]));
  const links = (paths: readonly string[]): Entity[] =>
    [...new Set(paths.flatMap((path) => ids.get(path) ?? []))].map(link);
  const inputsOf = ({ inputs, files }: Job): string[] =>
    [...[...inputs.values()].flatMap(singlesOf), ...files.values()].map((input) => {
      if (input.kind === 'source') return `${NAMES.project}/${places.of(input.path)}`;
      const { packed, manifest } = byJob.get(input.job) as PackedResult;
      const name = input.output === 'metrics' ? RESERVED_FILES.manifest : manifest.outputs[input.output].fileName;
      return pathIn(`${packed.folder}/${name}`, input);
    });
  return results.map(({ job, packed, manifest, members }): Entity => {
    const marks = [
      packed.leftOut && `Its outputs are left out (${packed.leftOut}); job.json has their digests.`,
      manifest.accepted && `Its result was accepted after an edit, not rerun: ${manifest.accepted.changes.join('; ')}.`,
    ];
    return {
      '@id': `#${encoded(packed.folder)}`,
      '@type': 'CreateAction',
      name: jobName(packed.stage, packed.variant),
      description: [`The job with the key ${manifest.key}.`, ...marks].filter(Boolean).join(' '),
      endTime: manifest.created,
      instrument: link(tool),
      object: links(inputsOf(job)),
      result: links(members.map(({ entry }) => entry.path)),
    };
  });
}

export function crateText(index: Index, results: readonly PackedResult[], places: Places, about: About): string {
  const { files, provenance } = index;
  const pipeline = `${NAMES.project}/${index.pipeline}`;
  const leftOut = index.leftOut.map(leftOutEntity);
  const ids = new Map([
    ...files.map((entry): [string, string] => [entry.path, idOf(entry)]),
    ...index.leftOut.map(({ path }, at): [string, string] => [`${NAMES.project}/${path}`, leftOut[at]['@id']]),
  ]);
  const jobs = actions(results, places, ids, encoded(pipeline));
  const license = about.license === undefined ? undefined : licenseEntity(about.license);
  const summary = `${counted(results.length, 'job')} of a Graftline study, with its pipeline, code and inputs.`;
  const graph: Entity[] = [
    {
      '@id': NAMES.crate,
      '@type': 'CreativeWork',
      conformsTo: link('https://w3id.org/ro/crate/1.1'),
      about: link('./'),
    },
    {
      '@id': './',
      '@type': 'Dataset',
      name: about.name,
      description: about.description || `The results of ${summary}`,
      // The clock would give other bytes each time.
      datePublished: results
        .map(({ manifest }) => manifest)
        .sort(byAge)
        .at(-1)?.created,
      license: license ? link(license['@id']) : NO_LICENSE,
      mainEntity: link(encoded(pipeline)),
      hasPart: files.map((entry) => link(idOf(entry))),
      mentions: jobs.map((job) => link(job['@id'])),
    },
    {
      '@id': '#graftline',
      '@type': ['ComputerLanguage', 'SoftwareApplication'],
      name: 'Graftline',
      version: provenance.graftline,
    },
    ...(license ? [license] : []),
    ...files.map((entry) =>
      entry.path === pipeline
        ? {
            ...dataEntity(entry),
            '@type': ['File', 'SoftwareSourceCode'],
            programmingLanguage: link('#graftline'),
            version: provenance.git?.commit,
          }
        : dataEntity(entry),
    ),
    ...leftOut,
    ...jobs,
  ];
  // schema.org's sha256 is younger than the context.
  const context = ['https://w3id.org/ro/crate/1.1/context', { sha256: 'http://schema.org/sha256' }];
  return `${JSON.stringify({ '@context': context, '@graph': graph }, null, 1)}\n`;
}
