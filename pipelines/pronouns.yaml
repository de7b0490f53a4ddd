# Jwalapuram, Joty and Shen (2020): fine-tuning on the sentences whose pronouns a model gets wrong, with a hybrid of a
# generative and a discriminative loss. Each table of the slides is a plan.
#
# docs/pronouns.md has the layout of the data, and the results.
#
#   graftline run pipelines/pronouns.yaml --set data=/corpora
#   graftline run pipelines/pronouns.yaml --set data=/corpora --set gpus=1 --only scale=paper
#   graftline run pipelines/pronouns.yaml --set data=/corpora --set revision=COMMIT --only start=opus-mt --plan main

params:
  data: ../data
  gpus: 0
  revision: null # of the OPUS-MT model; left out, its job fails and names the latest
  # The slides' equations. The authors' code has temperature 0.5 and weighting sum.
  lambda: 0.5
  margin: 0.3
  temperature: 1
  weighting: mean
  exclude_reference: false

axes:
  tuning: # the passes of one round: `corpus` is D, and `subset` is D_prn unless the stage `schedule` says otherwise
    none: { passes: [corpus] }
    prn: { passes: [subset] }
    shuffled: { passes: [corpus, subset] }
    alternating: { passes: [corpus, subset] }
    2d-prn: { passes: [corpus, corpus, subset] }
    random: { passes: [corpus, corpus, subset] }
    longer: { passes: [corpus, corpus, corpus] }
    back-translation: { passes: [corpus, corpus, subset] }
  model: [sen2sen, concat]
  loss: [none, max-margin, log-likelihood]
  tokens: [all, pronouns]
  pair: { de-en: { from: de }, fr-en: { from: fr }, cs-en: { from: cs } }
  test:
    wmt14: { folder: wmt14/$(axes.pair) }
    pronouns: { folder: pronoun-jwalapuram2019/$(axes.pair) }
    iwslt: { folder: iwslt-$(axes.pair) }
  seed: [1, 2, 3]
  scale: [small, paper]
  start: [scratch, opus-mt]
  # Only pins choose among these, so they never reach a result.
  folder: [wmt-news-de-en, iwslt-de-en, wmt-news-fr-en, diabla-fr-en, europarl-fr-en, de-en, fr-en, cs-en]
replicates: [seed]

x-machine: &machine { cpus: { by: scale, cases: { small: 1, paper: null } }, gpus: $params.gpus }
x-context: &context { by: model, cases: { sen2sen: null, concat: true } }
x-small:
  &small {
    lowercase: true,
    layers: 2,
    width: 128,
    merges: 4000,
    max_length: 128,
    batch_tokens: 1500,
    learning_rate: 0.003,
  }
x-base: &base
  lowercase: true
  layers: 6
  width: 512
  heads: 8
  norm: post
  merges: 40000
  max_length: 250
  batch_tokens: 4096
  accumulate: 6
  learning_rate: 0.0007
  warmup: 4000
  decay: inverse-sqrt
  epochs: 30
x-baseline: &baseline
  by: start
  cases:
    scratch: { by: scale, cases: { small: $adapted.model, paper: $trained.model } }
    opus-mt: { by: model, cases: { sen2sen: $imported.model, concat: $imported-concat.model } }
x-system: &system { by: tuning, cases: { none: *baseline }, else: $tuned.model }

stages:
  # Corpora. Each sentence gets its context before any row is dropped.
  loaded:
    uses: corpus/load
    inputs:
      source: $params.data/$(axes.folder)/train.$(axes.pair.from).gz
      target: $params.data/$(axes.folder)/train.en.gz
      documents: $params.data/$(axes.folder)/train.docids.gz
  documents:
    uses: corpus/context
    inputs: { corpus: $loaded.corpus }
  speeches:
    uses: corpus/sample
    inputs: { corpus: $documents.corpus@folder=europarl-fr-en@pair=fr-en }
    with: { pairs: 12000, by: documents }
  joined:
    uses: corpus/concatenate
    inputs:
      corpora:
        by: scale
        cases:
          paper: [$documents.corpus@folder=$axes.pair]
          small:
            by: pair
            cases:
              de-en: [$documents.corpus@folder=wmt-news-de-en, $documents.corpus@folder=iwslt-de-en]
              fr-en: [$documents.corpus@folder=wmt-news-fr-en, $documents.corpus@folder=diabla-fr-en, $speeches.corpus]

  test-documents:
    uses: corpus/load
    inputs:
      source: $params.data/$(axes.test.folder)/test.$(axes.pair.from).gz
      target: $params.data/$(axes.test.folder)/test.en.gz
      documents: { by: test, cases: { pronouns: null }, else: $params.data/$(axes.test.folder)/test.docids.gz }
      context:
        { by: test, cases: { pronouns: $params.data/$(axes.test.folder)/test.prev1.$(axes.pair.from).gz }, else: null }
  test-context:
    uses: corpus/context
    inputs: { corpus: $test-documents.corpus }
  suite:
    uses: ./scripts/pronoun-suite.ts
    inputs:
      corpus: $test-documents.corpus@test=pronouns
      lines: $params.data/pronoun-jwalapuram2019/$(axes.pair)/test.line.gz
      samples: $params.data/pronoun-jwalapuram2019/$(axes.pair)/samples.jsonl.gz

  clean:
    uses: corpus/clean
    inputs:
      corpus: $joined.corpus
      exclude: &tests
        by: pair
        cases:
          de-en:
            [$test-documents.corpus@test=wmt14, $test-documents.corpus@test=pronouns, $test-documents.corpus@test=iwslt]
        else: [$test-documents.corpus@test=wmt14, $test-documents.corpus@test=pronouns]
  split:
    uses: corpus/split
    inputs: { corpus: $clean.corpus }
    with: { dev: { by: scale, cases: { small: 300, paper: 3000 } }, test: 0 }

  # Baselines. At the paper's scale, each is trained on D from nothing.
  trained:
    uses: model/train
    inputs: { corpus: $split.train, dev: $split.dev }
    with: { <<: *base, source_language: $axes.pair.from, context: *context, seed: $axes.seed }
    resources: *machine

  # At small scale the documents are too few for that. One model learns from them and from Tatoeba's lone sentences,
  # and both baselines go on from it, on the documents alone. D is then a part of those.
  tatoeba:
    uses: corpus/load
    inputs:
      source: $params.data/tatoeba-$(axes.pair)/train.$(axes.pair.from).gz
      target: $params.data/tatoeba-$(axes.pair)/train.en.gz
  tatoeba-part:
    uses: corpus/sample
    inputs: { corpus: $tatoeba.corpus }
    with: { pairs: 60000 }
  tatoeba-clean:
    uses: corpus/clean
    inputs: { corpus: $tatoeba-part.corpus, exclude: *tests }
  everything:
    uses: corpus/concatenate
    inputs: { corpora: [$split.train, $tatoeba-clean.corpus] }
  trunk:
    uses: model/train
    inputs: { corpus: $everything.corpus, dev: $split.dev }
    with: { <<: *small, source_language: $axes.pair.from, epochs: 6, decay: inverse-sqrt }
    resources: *machine
  adapted:
    uses: model/fine-tune
    inputs: { model: $trunk.model, corpus: $split.train, dev: $split.dev }
    with: { context: *context, epochs: 2, batch_tokens: 1500, learning_rate: 0.001 }
    resources: *machine

  # Or a published model is the baseline. It has to learn to read context.
  imported:
    uses: model/import
    with: { name: Helsinki-NLP/opus-mt-$(axes.pair), revision: $params.revision }
  imported-concat:
    uses: model/fine-tune
    inputs: { model: $imported.model, corpus: $split.train, dev: $split.dev }
    with: { context: true, learning_rate: 0.00005 }
    resources: *machine

  # D_prn: translate D, align the output with the reference, and keep the pairs with a mismatched pronoun.
  d:
    uses: corpus/sample
    inputs: { corpus: $split.train }
    with: { by: scale, cases: { small: { pairs: 4000, by: documents }, paper: { fraction: 1 } } }
  d-output:
    uses: model/translate
    inputs: { model: *baseline, text: $d.corpus/source, context: $d.corpus/context }
    with: { beam: 1 }
    resources: *machine
  output-tokens:
    uses: text/tokenize
    inputs: { text: $d-output.text }
    with: { language: en, lowercase: true }
  reference-tokens:
    uses: text/tokenize
    inputs: { text: $d.corpus/target }
    with: { language: en, lowercase: true }
  alignment:
    uses: align/words
    inputs: { source: $output-tokens.text, target: $reference-tokens.text }
  errors:
    uses: data/mine
    inputs:
      source: $d.corpus/source
      hypothesis: $output-tokens.text
      reference: $reference-tokens.text
      links: $alignment.links
    with: { kinds: [confused] }
  subset:
    uses: data/select
    inputs: { corpus: $d.corpus, lines: $errors.lines }
  random-subset:
    uses: data/select
    inputs: { corpus: $d.corpus, lines: $errors.lines }
    with: { random: true, seed: $axes.seed }

  # Back-translation: a model of the other direction gives a source to English text.
  reversed:
    uses: corpus/load
    inputs: { source: $split.train/target, target: $split.train/source }
  reverse-model:
    uses: model/train
    inputs: { corpus: $reversed.corpus }
    with:
      by: scale
      cases:
        small: { <<: *small, target_language: $axes.pair.from, epochs: 6 }
        paper: { <<: *base, target_language: $axes.pair.from }
    resources: *machine
  back-output:
    uses: model/translate
    inputs:
      model: $reverse-model.model
      text: &english { by: scale, cases: { small: $speeches.corpus/target, paper: $params.data/monolingual.en.gz } }
    with: { beam: 1 }
    resources: *machine
  back-translated:
    uses: corpus/load
    inputs: { source: $back-output.text, target: *english }
  back-clean:
    uses: corpus/clean
    inputs: { corpus: $back-translated.corpus, exclude: *tests }

  schedule:
    uses: data/mix
    inputs:
      corpus: $d.corpus
      subset:
        by: tuning
        cases: { random: $random-subset.corpus, longer: null, back-translation: $back-clean.corpus }
        else: $subset.corpus
    with:
      schedule: $axes.tuning.passes
      shuffle: { by: tuning, cases: { shuffled: true, back-translation: true }, else: false }
  tuned:
    uses: model/fine-tune
    inputs:
      model: *baseline
      corpus: $schedule.corpus
      dev: { by: scale, cases: { small: null, paper: $split.dev } }
    with:
      loss: $axes.loss
      tokens: { by: loss, cases: { none: null }, else: $axes.tokens }
      lambda: $params.lambda
      margin: $params.margin
      temperature: $params.temperature
      weighting: $params.weighting
      exclude_reference: $params.exclude_reference
      epochs: { by: scale, cases: { small: 1, paper: 3 } }
      learning_rate: { by: start, cases: { scratch: 0.0002, opus-mt: 0.00002 } }
      batch_tokens: { by: scale, cases: { small: 1500, paper: 4096 } }
      accumulate: { by: scale, cases: { small: 1, paper: 6 } }
      seed: $axes.seed
    resources: *machine

  # Scores.
  output:
    uses: model/translate
    inputs:
      model: *system
      text: $test-documents.corpus/source
      context: { by: test, cases: { pronouns: $test-documents.corpus/context }, else: $test-context.corpus/context }
    with: { beam: { by: scale, cases: { small: 3, paper: 5 } } }
    resources: *machine
  quality:
    uses: eval/translation
    inputs: { hypothesis: $output.text, reference: $test-documents.corpus/target }
    with: { metrics: [bleu], lowercase: true }
  pronouns:
    uses: eval/pronouns
    inputs: { hypothesis: $output.text, reference: $test-documents.corpus/target }
  contrastive:
    uses: eval/contrastive
    inputs:
      model: *system
      corpus: { by: test, cases: { pronouns: $suite.corpus } }
      contrastive: $suite.contrastive
    resources: *machine

x-once: &once { test: [wmt14, pronouns], seed: 1 }
x-baselines: &baselines { <<: *once, model: "*" }
x-all-losses: &all-losses { <<: *baselines, tuning: 2d-prn, loss: [max-margin, log-likelihood], tokens: "*" }

plans:
  main:
    description: The proposed method against the baseline and against longer training. Sen2sen has three seeds.
    vary:
      - &controls { pair: [de-en, fr-en], test: [wmt14, pronouns], tuning: [none, longer] }
      - &method { <<: *controls, tuning: 2d-prn, loss: max-margin, tokens: pronouns }
      - { <<: *controls, model: concat, seed: 1 }
      - { <<: *method, model: concat, seed: 1 }
  baselines:
    vary: [*baselines]
  targeted-data:
    vary:
      - { <<: *once, tuning: [none, prn, shuffled, alternating, 2d-prn, longer] }
      - { <<: *once, tuning: [none, 2d-prn], model: concat }
  max-margin:
    vary:
      - *baselines
      - { <<: *once, loss: max-margin, tokens: "*", tuning: [2d-prn, random, longer] }
      - { <<: *once, loss: max-margin, tokens: "*", tuning: 2d-prn, model: concat }
  log-likelihood:
    vary:
      - *baselines
      - { <<: *once, loss: log-likelihood, tokens: "*", tuning: [2d-prn, random, longer] }
      - { <<: *once, loss: log-likelihood, tokens: "*", tuning: 2d-prn, model: concat }
  back-translation:
    description: Against the two systems that the paper found best.
    vary:
      - { <<: *once, tuning: [none, back-translation] }
      - { <<: *once, tuning: 2d-prn, loss: max-margin }
      - { <<: *once, tuning: [none, 2d-prn], loss: log-likelihood, tokens: pronouns, model: concat }
  iwslt:
    vary:
      - { <<: *baselines, test: iwslt }
      - { <<: *once, test: iwslt, tuning: back-translation }
      - { <<: *all-losses, test: iwslt }
  french:
    vary: [{ <<: *baselines, pair: fr-en }, { <<: *all-losses, pair: fr-en }]
  czech:
    description: Only at the paper's scale.
    vary: [{ <<: *baselines, pair: cs-en }, { <<: *all-losses, pair: cs-en }]
