# Every built-in stage once, each after its parents, for `npm run bench -- everything`, which writes the inputs. The models
# are tiny and take two steps, so that their times show all that comes before and around the arithmetic.
params: { url: none, sha256: none, pairs: 0, few: 0 }
stages:
  download: { uses: corpus/download, with: { url: $params.url, sha256: $params.sha256 } }
  generate: { uses: corpus/generate, with: { pairs: $params.pairs } }
  load: { uses: corpus/load, inputs: { source: fr, target: en, documents: documents, labels: labels } }
  load-csv: { uses: corpus/load, inputs: { table: corpus.csv } }
  load-tmx: { uses: corpus/load, inputs: { table: corpus.tmx } }
  normalize: { uses: corpus/normalize, inputs: { corpus: $load.corpus } }
  split: { uses: corpus/split, inputs: { corpus: $load.corpus }, with: { dev: 100, test: 100, by: pairs } }
  clean: { uses: corpus/clean, inputs: { corpus: $load.corpus, exclude: [$split.test] } }
  few: { uses: corpus/sample, inputs: { corpus: $load.corpus }, with: { pairs: $params.few } }
  concatenate: { uses: corpus/concatenate, inputs: { corpora: [$split.train, $split.dev] } }
  filter: { uses: corpus/filter, inputs: { corpus: $load.corpus }, with: { keep: [long] } }
  context: { uses: corpus/context, inputs: { corpus: $load.corpus } }
  statistics: { uses: corpus/statistics, inputs: { corpus: $load.corpus } }

  tokens: { uses: text/tokenize, inputs: { text: en }, with: { language: en } }
  detokenize: { uses: text/detokenize, inputs: { text: $tokens.text }, with: { language: en } }
  normalize-text: { uses: text/normalize, inputs: { text: fr } }
  bpe: { uses: text/learn-bpe, inputs: { text: [fr, $tokens.text] }, with: { merges: 8000 } }
  pieces: { uses: text/apply-bpe, inputs: { text: $tokens.text, codes: $bpe.codes } }
  undo-bpe: { uses: text/undo-bpe, inputs: { text: $pieces.text } }
  vocabulary: { uses: text/vocabulary, inputs: { text: [$tokens.text] } }

  output-tokens: { uses: text/tokenize, inputs: { text: one }, with: { language: en } }
  links: { uses: align/words, inputs: { source: $output-tokens.text, target: $tokens.text } }
  mine: { uses: data/mine, inputs: { hypothesis: $output-tokens.text, reference: $tokens.text, links: $links.links } }
  select: { uses: data/select, inputs: { corpus: $load.corpus, lines: $mine.lines } }
  mix: { uses: data/mix, inputs: { corpus: $load.corpus, subset: $select.corpus } }
  lengths: { uses: data/difficulty, inputs: { corpus: $load.corpus }, with: { measure: length } }
  order: { uses: data/order, inputs: { corpus: $lengths.corpus } }

  bleu:
    { uses: eval/translation, inputs: { hypothesis: test.one, reference: [test.en] }, with: { metrics: [bleu, chrf] } }
  pronouns: { uses: eval/pronouns, inputs: { hypothesis: one, reference: en } }
  significance: { uses: eval/significance, inputs: { baseline: $bleu.statistics, system: $bleu.statistics } }
  compare:
    {
      uses: eval/compare,
      inputs: { baseline: test.one, hypothesis: test.other, reference: [test.en] },
      with: { metrics: [bleu] },
    }
  aer: { uses: eval/alignment, inputs: { links: $links.links, gold: $links.links }, with: { gold_base: 0 } }
  labels: { uses: eval/labels, inputs: { hypothesis: guesses, reference: labels } }
  label-changes:
    uses: eval/label-changes
    inputs:
      { corpus: $load.corpus, baseline: one, baseline_labels: guesses, hypothesis: other, hypothesis_labels: labels }

  train:
    uses: model/train
    inputs: { corpus: $load.corpus }
    with: { source_language: fr, merges: 1000, layers: 1, width: 16, max_steps: 2, batch_tokens: 400 }
  fine-tune: { uses: model/fine-tune, inputs: { model: $train.model, corpus: $load.corpus }, with: { max_steps: 2 } }
  translate: { uses: model/translate, inputs: { model: $train.model, text: $few.corpus/source }, with: { beam: 1 } }
  part:
    uses: model/translate-shard
    inputs: { model: $train.model, text: $few.corpus/source }
    with: { beam: 1, shard: 1, shards: 1 }
  join: { uses: model/join-shards, inputs: { shards: [$part.shard] } }
  score: { uses: model/score, inputs: { model: $train.model, corpus: $few.corpus } }
  contrastive:
    uses: eval/contrastive
    inputs: { model: $train.model, corpus: $few.corpus, contrastive: [$few.corpus/source] }
  critic:
    uses: model/warm-critic
    inputs: { model: $train.model, corpus: $load.corpus }
    with: { reward: bleu, max_steps: 2, batch_size: 4 }
  reinforce:
    uses: model/reinforce
    inputs: { model: $train.model, corpus: $load.corpus }
    with: { method: mo-reinforce, reward: bleu, max_steps: 2 }
  marian: { uses: model/import, inputs: { folder: marian } }

  bert: { uses: classifier/import, inputs: { folder: bert } }
  create: { uses: classifier/create, inputs: { text: [en] }, with: { layers: 1, width: 16 } }
  pretrain:
    { uses: classifier/pretrain, inputs: { classifier: $create.classifier, text: [en] }, with: { max_steps: 2 } }
  classifier:
    uses: classifier/fine-tune
    inputs: { classifier: $create.classifier, corpus: $load.corpus }
    with: { max_steps: 2 }
  predict: { uses: classifier/predict, inputs: { classifier: $classifier.classifier, text: $few.corpus/target } }

  lines: # the grid that the commands are timed on; the benchmark adds its axes
    with: { variant: $axes.variant, seed: $axes.seed }
    outputs: { out: out }
    run: echo "{\"score\":$((variant + seed * seed % variant))}" | tee "$out" > "$GRAFTLINE_METRICS"
  best:
    {
      uses: select/best,
      inputs: { metrics: $lines.metrics@variant=*, candidates: $lines.out@variant=*@seed=1 },
      with: { metric: score },
    }
