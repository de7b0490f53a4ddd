import type { JobOf, Metrics } from '../../runner/stage.js';
import { loadWordList } from '../eval/word-list.js';
import type { Marker } from './batches.js';
import type { fineTuneStage } from './definitions.js';
import { fit } from './fit.js';
import { readModel } from './folder.js';
import { markSpeltWords, markWords } from './marker.js';
import { readPairs } from './pairs.js';
import type { Sentences } from './sentences.js';
import { UNKNOWN } from './vocabulary.js';

export async function fineTune(job: JobOf<typeof fineTuneStage>): Promise<Metrics> {
  const { inputs, settings } = job;
  const given = await readModel(inputs.model);
  const model = settings.context ? { ...given, text: given.text.withContext(given.vocabulary) } : given;
  const words = await loadWordList(inputs.word_list, settings.words, settings);
  job.progress({ done: 0, detail: 'reading the corpus' });
  const unknown = new Set<string>();
  const idOf = (piece: string): number => {
    const id = model.vocabulary.idOf(piece);
    if (id === UNKNOWN) unknown.add(piece);
    return id;
  };
  const pairs = await readPairs(inputs.corpus, model.text, idOf, job.cpus);
  if (unknown.size > 0) {
    const examples = [...unknown].slice(0, 10).join(' ');
    job.warn(`${inputs.corpus} has ${unknown.size} pieces that the model lacks and cannot learn, such as: ${examples}`);
  }
  const isTargeted = settings.loss !== 'none' && settings.tokens === 'pronouns';
  if (inputs.word_list && !isTargeted) {
    job.warn(`${inputs.word_list} has no effect: a list of any words needs a \`loss\`, and \`tokens: pronouns\`.`);
  }
  if (settings.loss === 'none') return fit(job, model, pairs);
  const markerOf = model.text.settings.subwords ? markSpeltWords : markWords;
  const mark = isTargeted ? markerOf(words, model.vocabulary) : undefined;
  if (mark && !marksAny(mark, pairs.target)) {
    job.warn(`No listed word occurs in the targets of ${inputs.corpus}, so the discriminative loss applies nowhere.`);
  }
  return fit(job, model, pairs, { discriminative: { ...settings, loss: settings.loss }, mark });
}

function marksAny(mark: Marker, sentences: Sentences): boolean {
  for (let row = 0; row < sentences.count; row++) {
    const marks = new Float32Array(sentences.lengthOf(row));
    mark(sentences.at(row), marks);
    if (marks.includes(1)) return true;
  }
  return false;
}
