# The demo's chain on real text: German to English on Tatoeba. docs/tatoeba.md has the layout of the data, and results.
#
#   graftline run pipelines/tatoeba.yaml --set data=/corpora

params:
  data: ../data # holds tatoeba-de-en/{train,dev,test}.{de,en}.gz
  loss: max-margin
  weighting: mean

axes:
  system: [baseline, fine-tuned]
  split: [train, dev, test]

stages:
  data:
    uses: corpus/load
    inputs:
      source: $params.data/tatoeba-de-en/$(axes.split).de.gz
      target: $params.data/tatoeba-de-en/$(axes.split).en.gz

  source-tokens:
    uses: text/tokenize
    inputs: { text: $data.corpus/source@split=train }
    with: { language: de, lowercase: true }
  target-tokens:
    uses: text/tokenize
    inputs: { text: $data.corpus/target@split=train }
    with: { language: en, lowercase: true }
  bpe:
    uses: text/learn-bpe
    inputs: { text: [$source-tokens.text, $target-tokens.text] }
    with: { merges: 4000 }

  baseline:
    uses: model/train
    inputs: { corpus: $data.corpus@split=train, dev: $data.corpus@split=dev, codes: $bpe.codes }
    with:
      source_language: de
      target_language: en
      lowercase: true
      layers: 3
      width: 256
      batch_tokens: 1500
      learning_rate: 0.002
      warmup: 300
      epochs: 3

  # Translate the training set, align it with the reference, and keep the pairs with a wrong pronoun.
  train-output:
    uses: model/translate
    inputs: { model: $baseline.model, text: $data.corpus/source@split=train }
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
    inputs: { corpus: $data.corpus@split=train, lines: $errors.lines }

  # Two passes over all the data, then one over the errors.
  schedule:
    uses: data/mix
    inputs: { corpus: $data.corpus@split=train, subset: $subset.corpus }
    with: { schedule: [corpus, corpus, subset] }
  tuned:
    uses: model/fine-tune
    inputs: { model: $baseline.model, corpus: $schedule.corpus, dev: $data.corpus@split=dev }
    with: { loss: $params.loss, tokens: pronouns, weighting: $params.weighting, batch_tokens: 1500 }

  test-output:
    uses: model/translate
    inputs:
      text: $data.corpus/source@split=test
      model: { by: system, cases: { baseline: $baseline.model, fine-tuned: $tuned.model } }
    with: { beam: 5 }
  quality:
    uses: eval/translation
    inputs: { hypothesis: $test-output.text, reference: $data.corpus/target@split=test }
    with: { metrics: [bleu], lowercase: true }
  pronouns:
    uses: eval/pronouns
    inputs: { hypothesis: $test-output.text, reference: $data.corpus/target@split=test }
