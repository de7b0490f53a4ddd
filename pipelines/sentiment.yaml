# Sentiment preservation in review translation, after Kumari, Chennabasavraj, Garera and Ekbal (2021), Table 1 (C and D):
# a recurrent model is fine-tuned on rewards for BLEU, for keeping a review's sentiment, or for both, with and without a
# curriculum. At the small scale the text is M-ABSA, whose French and Hindi are machine translations that people reviewed.
#
#   graftline run pipelines/sentiment.yaml --set data=/corpora
#   graftline run pipelines/sentiment.yaml --set data=/corpora --set gpus=1 --only scale=paper --plan table
#
# docs/sentiment.md has the layout of the data, and results. "Step" means a line of the paper's algorithm 1.

params:
  data: ../data
  gpus: 0

axes:
  system: # small_rate is the best of the plan `rates`
    baseline: {}
    mo-classifier: { method: mo-reinforce, reward: classifier, small_rate: 0.00001 }
    reinforce-bleu: { method: reinforce, reward: bleu, small_rate: 0.00003 }
    ac-classifier: { method: actor-critic, reward: classifier, small_rate: 0.0001 }
    ac-bleu: { method: actor-critic, reward: bleu, small_rate: 0.0001 }
    ac-harmonic: &harmonic { method: actor-critic, reward: harmonic, small_rate: 0.0001 }
    curriculum: { <<: *harmonic, order: easy-to-hard } # the proposed method
    hard-to-easy: { <<: *harmonic, order: hard-to-easy }
    shuffled: { <<: *harmonic, order: shuffled }
  pair:
    fr-en: { source: fr, target: en, hindi: false, tokenizer: 13a, general: 40000, epochs: 12, paper_rate: 0.000001 }
    en-hi: { source: en, target: hi, hindi: target, tokenizer: intl, general: 5000, epochs: 16, paper_rate: 0.00001 }
  scale:
    small: { batch: 16, epochs: 3, dropout: 0 }
    paper: { batch: 4, epochs: 20, dropout: 0.2 }
  seed: [1, 2, 3]
  split: [train, dev, test]
  rate: [0.00001, 0.00003, 0.0001, 0.0003]
replicates: [seed]

x-held-out: &held-out [$reviews.corpus@split=dev, $reviews.corpus@split=test]
# Models this small gain little from a second core, so each job takes one.
x-machine: &machine { cpus: { by: scale, cases: { small: 1, paper: null } }, gpus: $params.gpus }
x-spelling: &spelling { lowercase: true, hindi: $axes.pair.hindi }

stages:
  # The reviews, of which those labelled positive, negative or neutral are rewarded and scored.
  reviews-as-given:
    uses: corpus/load
    inputs:
      by: scale
      cases:
        small:
          source: $params.data/m-absa/$(axes.split).$(axes.pair.source).gz
          target: $params.data/m-absa/$(axes.split).$(axes.pair.target).gz
          labels: $params.data/m-absa/$(axes.split).label.gz
        paper:
          source: $params.data/reviews-$(axes.pair)/$(axes.split).$(axes.pair.source)
          target: $params.data/reviews-$(axes.pair)/$(axes.split).$(axes.pair.target)
          labels: { by: split, cases: { dev: null }, else: $params.data/reviews-$(axes.pair)/$(axes.split).label }
  reviews:
    uses: corpus/normalize
    inputs: { corpus: $reviews-as-given.corpus }
    with: *spelling
  labelled:
    uses: corpus/filter
    inputs: { corpus: $reviews.corpus }
    with: { keep: [positive, negative, neutral] }
  labelled-train:
    uses: corpus/clean
    inputs: { corpus: $labelled.corpus@split=train, exclude: *held-out }
    with: { duplicates: keep }
  dev-sample:
    uses: corpus/sample
    inputs: { corpus: $labelled.corpus@split=dev }
    with: { pairs: 500 }

  # The supervised corpus: general text, and all the training reviews. So fine-tuning meets no new sentence.
  general:
    uses: corpus/load
    inputs:
      by: scale
      cases:
        small:
          source: $params.data/tatoeba-$(axes.pair)/train.$(axes.pair.source).gz
          target: $params.data/tatoeba-$(axes.pair)/train.$(axes.pair.target).gz
        paper:
          source: $params.data/reviews-$(axes.pair)/supervised.$(axes.pair.source)
          target: $params.data/reviews-$(axes.pair)/supervised.$(axes.pair.target)
  general-sample:
    uses: corpus/sample
    inputs: { corpus: $general.corpus }
    with: { by: scale, cases: { small: { pairs: $axes.pair.general }, paper: { fraction: 1 } } }
  unlabelled:
    uses: corpus/load
    inputs: { source: $reviews-as-given.corpus/source@split=train, target: $reviews-as-given.corpus/target@split=train }
  joined:
    uses: corpus/concatenate
    inputs: { corpora: [$general-sample.corpus, $unlabelled.corpus] }
  normalized:
    uses: corpus/normalize
    inputs: { corpus: $joined.corpus }
    with: *spelling
  supervised:
    uses: corpus/clean
    inputs: { corpus: $normalized.corpus, exclude: *held-out }

  actor: # steps 1 and 2
    uses: model/train
    resources: *machine
    inputs:
      corpus: $supervised.corpus
      dev: { by: scale, cases: { small: $dev-sample.corpus, paper: $reviews.corpus@split=dev } }
    with:
      by: scale
      cases:
        small:
          <<: &actor
            source_language: $axes.pair.source
            target_language: $axes.pair.target
            lowercase: true
            merges: 4000
            architecture: rnn
            dropout: 0.2
            label_smoothing: 0
            adam_beta2: 0.99
            clip_norm: 5
            select_by: perplexity
            patience: 3
          width: 128
          hidden: 256
          max_length: 100
          learning_rate: 0.004
          warmup: 100
          batch_tokens: 1000
          epochs: $axes.pair.epochs
        paper:
          <<: *actor
          width: 256
          hidden: 512
          learning_rate: 0.001
          warmup: 0
          decay: none
          batch_size: 64
          batch_tokens: 20000
          epochs: 100
  critic: # steps 3 and 4
    uses: model/warm-critic
    resources: *machine
    inputs: { model: $actor.model, corpus: $supervised.corpus }
    with: { reward: bleu, dropout: $axes.scale.dropout }

  # The target language's classifier: a BERT that reads the supervised corpus, and then learns the labels.
  pretrained-bert:
    uses: classifier/import
    with:
      by: scale
      cases:
        small: { name: google/bert_uncased_L-2_H-128_A-2, revision: 30b0a37ccaaa32f332884b96992754e246e48c5f }
        paper:
          by: pair
          cases:
            fr-en: { name: google-bert/bert-base-uncased, revision: 86b5e0934494bd15c9632b12f734a8a67f723594 }
            en-hi:
              { name: google-bert/bert-base-multilingual-uncased, revision: 7cbf9a625e29989f6b9c6c2fa68234c304f7e38f }
  new-bert:
    uses: classifier/create
    inputs: { text: $supervised.corpus/target, exclude: *held-out }
  language-model:
    uses: classifier/pretrain
    resources: *machine
    inputs:
      classifier:
        by: scale
        cases:
          small: { by: pair, cases: { fr-en: $pretrained-bert.classifier, en-hi: $new-bert.classifier } }
          paper: $pretrained-bert.classifier
      text: $supervised.corpus/target
      exclude: *held-out
    with: { by: scale, cases: { small: { epochs: 1, learning_rate: 0.0003, batch_size: 128 }, paper: {} } }
  classifier:
    uses: classifier/fine-tune
    resources: *machine
    inputs:
      classifier: $language-model.classifier
      corpus: $labelled-train.corpus
      dev: { by: scale, cases: { small: $labelled.corpus@split=dev, paper: null } }
      exclude: $reviews.corpus@split=test
    with: { by: scale, cases: { small: { epochs: 4, learning_rate: 0.0003, balance: true }, paper: {} } }

  # The pairs to fine-tune on. At the small scale they are few, and short enough for a sample of 50 pieces.
  short:
    uses: corpus/clean
    inputs: { corpus: $labelled-train.corpus }
    with: { max_length: 25 }
  rewarded:
    uses: corpus/sample
    inputs: { corpus: { by: scale, cases: { small: $short.corpus, paper: $labelled-train.corpus } } }
    with: { by: scale, cases: { small: { pairs: 2400 }, paper: { fraction: 1 } } }
  difficulty: # steps 5 and 6
    uses: data/difficulty
    resources: *machine
    inputs: { corpus: $rewarded.corpus, model: $actor.model, classifier: $classifier.classifier }
    with: { measure: reward, reward: harmonic }
  ordered: # step 7: each phase is one batch, so every epoch has the same batches in the same order
    uses: data/order
    inputs: { corpus: $difficulty.corpus }
    with: { order: $axes.system.order, phase_size: $axes.scale.batch, seed: $axes.seed }

  tuned: &tuned # steps 8 to 18
    uses: model/reinforce
    resources: *machine
    inputs:
      model: $actor.model
      critic: { by: system, cases: { mo-classifier: null, reinforce-bleu: null }, else: $critic.critic }
      classifier: { by: system, cases: { reinforce-bleu: null, ac-bleu: null }, else: $classifier.classifier }
      corpus:
        by: system
        cases: { curriculum: $ordered.corpus, hard-to-easy: $ordered.corpus, shuffled: $ordered.corpus }
        else: $rewarded.corpus
      # The paper chooses the epoch on the training pairs themselves.
      dev: { by: scale, cases: { small: $dev-sample.corpus, paper: $rewarded.corpus } }
    with: &tuning
      method: $axes.system.method
      reward: $axes.system.reward
      learning_rate: { by: scale, cases: { small: $axes.system.small_rate, paper: $axes.pair.paper_rate } }
      batch_size: $axes.scale.batch
      epochs: $axes.scale.epochs
      dropout: $axes.scale.dropout
      seed: $axes.seed
  trial: # the same at other rates, scored on dev alone
    <<: *tuned
    with: { <<: *tuning, learning_rate: $axes.rate }

  output:
    uses: model/translate
    resources: *machine
    inputs:
      text: $labelled.corpus/source@split=test
      model: { by: system, cases: { baseline: $actor.model }, else: $tuned.model }
    with: { beam: 1 }
  quality:
    uses: eval/translation
    inputs: { hypothesis: $output.text, reference: $labelled.corpus/target@split=test }
    with: { metrics: [bleu], tokenizer: $axes.pair.tokenizer }
  predicted:
    uses: classifier/predict
    resources: *machine
    inputs: { classifier: $classifier.classifier, text: $output.text }
  sentiment:
    uses: eval/labels
    inputs: { hypothesis: $predicted.labels, reference: $labelled.corpus/labels@split=test }

  # The paper's tests against the baseline, seed by seed, and its error analysis.
  bleu-test:
    uses: eval/significance
    inputs: { baseline: $quality.statistics@system=baseline, system: $quality.statistics }
  f1-test:
    uses: eval/significance
    inputs: { baseline: $sentiment.statistics@system=baseline, system: $sentiment.statistics }
    with: { test: t-test }
  changes:
    uses: eval/label-changes
    inputs:
      corpus: $labelled.corpus@split=test
      baseline: $output.text@system=baseline
      hypothesis: $output.text
      baseline_labels: $predicted.labels@system=baseline
      hypothesis_labels: $predicted.labels

plans:
  table:
    description: The seven systems and the curriculum's two controls; on English-Hindi, the proposed method.
    goals: [quality, sentiment]
    vary: [{ system: "*" }, { pair: en-hi, system: [baseline, curriculum] }]
  analysis:
    goals: [bleu-test, f1-test, changes]
    vary: [{ pair: "*", system: curriculum }]
  rates:
    description: How each method's learning rate was chosen.
    goals: [trial]
    vary:
      - { system: [mo-classifier, reinforce-bleu], rate: [0.00001, 0.00003, 0.0001], seed: 1 }
      - { system: ac-harmonic, rate: [0.00003, 0.0001, 0.0003], seed: 1 }
