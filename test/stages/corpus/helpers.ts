import { type Corpus, readCorpus, writeCorpus } from '../../../stages/corpus/folder.js';
import { runStage, scratch } from '../harness.js';

export async function corpusFolder(corpus: Corpus): Promise<string> {
  const folder = scratch();
  await writeCorpus(folder, corpus);
  return folder;
}

/** Runs a stage, and reads its output `corpus`. */
export async function corpusOf(...call: Parameters<typeof runStage>): Promise<Corpus> {
  return readCorpus((await runStage(...call)).outputs.corpus);
}
