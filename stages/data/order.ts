/** Curricula (Bengio et al., 2009), laid out as the phases of a corpus so that every training stage follows them. */
import { join } from 'node:path';
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { type Corpus, columnsOf, readCorpus, selectRows, writeBatches } from '../corpus/folder.js';
import { Random } from '../random.js';
import type { orderStage } from './definitions.js';

type Settings = JobOf<typeof orderStage>['settings'];

const BATCH_ROWS = 8192;

/** The share of the pairs that is open at `time`, which runs from 0 to 1. `root` is that of Platanios et al. (2019). */
export function pace({ pacing, start, open_at }: Pick<Settings, 'pacing' | 'start' | 'open_at'>, time: number): number {
  const progress = Math.min(time / open_at, 1);
  if (pacing === 'exponential') return start ** (1 - progress);
  const power = pacing === 'root' ? 2 : 1;
  return (start ** power + progress * (1 - start ** power)) ** (1 / power);
}

function difficultiesOf({ scores }: Corpus, folder: string): number[] {
  if (!scores)
    throw new InputError(`${folder} has no scores to order by. data/difficulty adds them, as does corpus/load.`);
  return scores.map((text, row) => {
    if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
    throw new InputError(`${join(folder, 'scores')}:${row + 1}: "${text.slice(0, 40)}" is not a number.`);
  });
}

function rank(corpus: Corpus, folder: string, { order, seed }: Settings): number[] {
  // Pairs of equal difficulty must not keep the corpus's order, which may go by document or by label.
  const rows = new Random(seed, 'order').shuffle([...corpus.source.keys()]);
  if (order === 'shuffled') return rows;
  const difficulties = difficultiesOf(corpus, folder);
  const sign = order === 'easy-to-hard' ? 1 : -1;
  return rows.sort((a, b) => sign * (difficulties[a] - difficulties[b]));
}

/** Each phase draws evenly, with replacement, from the pairs that are open when it begins. */
function paced(ranked: readonly number[], settings: Settings): number[] {
  const random = new Random(settings.seed, 'pacing');
  const length = Math.ceil(settings.passes * ranked.length);
  const lastPhase = Math.ceil(length / settings.phase_size) - 1;
  return Array.from({ length }, (_, at) => {
    const time = lastPhase === 0 ? 1 : Math.floor(at / settings.phase_size) / lastPhase;
    return ranked[random.below(Math.max(1, Math.round(pace(settings, time) * ranked.length)))];
  });
}

export async function order({ inputs, settings, outputs }: JobOf<typeof orderStage>): Promise<Metrics> {
  const corpus = await readCorpus(inputs.corpus);
  if (corpus.source.length === 0) throw new InputError(`${inputs.corpus} has no pair to order.`);
  const ranked = rank(corpus, inputs.corpus, settings);
  const rows = settings.pacing === 'none' ? ranked : paced(ranked, settings);
  function* batches(): Generator<Corpus> {
    for (let first = 0; first < rows.length; first += BATCH_ROWS) {
      const own = rows.slice(first, first + BATCH_ROWS);
      const phases = own.map((_, i) => String(Math.floor((first + i) / settings.phase_size) + 1));
      yield { ...selectRows(corpus, own), phases };
    }
  }
  const pairs = await writeBatches(outputs.corpus, columnsOf({ ...corpus, phases: [] }), batches());
  return { pairs, phases: Math.ceil(pairs / settings.phase_size) };
}
