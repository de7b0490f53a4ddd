# The whole method in miniature: train a Transformer, find the pronouns that it gets wrong, fine-tune on them, and score
# both models. The text is SYNTHETIC, made by a small grammar, so the scores say nothing about real German.
#
#   graftline run demo.yaml                              # a second time, every job is cached
#   graftline run demo.yaml --set loss=log-likelihood    # reruns only the fine-tuning and what follows it
#   graftline table demo.yaml                            # the scores, with their differences
#   graftline stage model/train --help                   # a stage's inputs and settings

params:
  loss: max-margin

axes:
  system: [baseline, fine-tuned]

stages:
  data:
    uses: corpus/generate
    with: { pairs: 4000, test_pairs: 400 }

  # One BPE for both languages. The model keeps the codes, and applies them to all text that it is given.
  source-tokens:
    uses: text/tokenize
    inputs: { text: $data.train/source }
    with: { language: de }
  target-tokens:
    uses: text/tokenize
    inputs: { text: $data.train/target }
    with: { language: en }
  bpe:
    uses: text/learn-bpe
    inputs: { text: [$source-tokens.text, $target-tokens.text] }
    with: { merges: 400 }
  source-pieces: # only to look at: the source as the model sees it
    uses: text/apply-bpe
    inputs: { text: $source-tokens.text, codes: $bpe.codes }

  baseline:
    uses: model/train
    inputs: { corpus: $data.train, dev: $data.dev, codes: $bpe.codes }
    with:
      source_language: de
      target_language: en
      layers: 1
      width: 64
      batch_tokens: 600
      learning_rate: 0.004
      epochs: 8

  # Translate the training set, align it with the reference, and keep the pairs with a wrong pronoun.
  train-output:
    uses: model/translate
    inputs: { model: $baseline.model, text: $data.train/source }
    with: { beam: 1 }
  output-tokens:
    uses: text/tokenize
    inputs: { text: $train-output.text }
    with: { language: en }
  alignment:
    uses: align/words
    inputs: { source: $output-tokens.text, target: $target-tokens.text }
  errors:
    uses: data/mine
    inputs:
      source: $source-tokens.text
      hypothesis: $output-tokens.text
      reference: $target-tokens.text
      links: $alignment.links
  subset:
    uses: data/select
    inputs: { corpus: $data.train, lines: $errors.lines }

  # Two passes over all the data, then one over the errors.
  schedule:
    uses: data/mix
    inputs: { corpus: $data.train, subset: $subset.corpus }
    with: { schedule: [corpus, corpus, subset] }
  tuned:
    uses: model/fine-tune
    inputs: { model: $baseline.model, corpus: $schedule.corpus, dev: $data.dev }
    with: { loss: $params.loss, tokens: pronouns, batch_tokens: 600 }

  test-output:
    uses: model/translate
    inputs:
      text: $data.test/source
      model: { by: system, cases: { baseline: $baseline.model, fine-tuned: $tuned.model } }
    with: { beam: 5 }
  quality:
    uses: eval/translation
    inputs: { hypothesis: $test-output.text, reference: $data.test/target }
    with: { metrics: [bleu] }
  pronouns:
    uses: eval/pronouns
    inputs: { hypothesis: $test-output.text, reference: $data.test/target }
