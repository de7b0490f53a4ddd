# Both papers in one: mine the sentences whose pronouns a model gets wrong, and fine-tune on them from easy to hard.
# A curriculum is only a corpus with phases, so any training stage follows it. The text is synthetic.
axes:
  order: [shuffled, easy-to-hard]
stages:
  data:
    uses: corpus/generate
    with: { pairs: 1500, test_pairs: 200 }
  baseline:
    uses: model/train
    inputs: { corpus: $data.train }
    with: { source_language: de, layers: 1, width: 48, batch_tokens: 400, learning_rate: 0.005, epochs: 8 }

  train-output:
    uses: model/translate
    inputs: { model: $baseline.model, text: $data.train/source }
    with: { beam: 1 }
  output-tokens:
    uses: text/tokenize
    inputs: { text: $train-output.text }
    with: { language: en }
  target-tokens:
    uses: text/tokenize
    inputs: { text: $data.train/target }
    with: { language: en }
  alignment:
    uses: align/words
    inputs: { source: $output-tokens.text, target: $target-tokens.text }
  errors:
    uses: data/mine
    inputs: { hypothesis: $output-tokens.text, reference: $target-tokens.text, links: $alignment.links }
  subset:
    uses: data/select
    inputs: { corpus: $data.train, lines: $errors.lines }

  difficulty:
    uses: data/difficulty
    inputs: { corpus: $subset.corpus, model: $baseline.model }
    with: { measure: loss }
  curriculum: # three passes' worth of pairs, drawn at first from a fifth of the errors, and in the end from all
    uses: data/order
    inputs: { corpus: $difficulty.corpus }
    with: { order: $axes.order, pacing: root, passes: 3, phase_size: 32 }
  tuned:
    uses: model/fine-tune
    inputs: { model: $baseline.model, corpus: $curriculum.corpus }
    with: { loss: max-margin, tokens: pronouns }

  test-output:
    uses: model/translate
    inputs: { model: $tuned.model, text: $data.test/source }
  pronouns:
    uses: eval/pronouns
    inputs: { hypothesis: $test-output.text, reference: $data.test/target }
