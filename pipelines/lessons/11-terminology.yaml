# The stages that mine pronouns take any list of words or phrases. Here they find the sentences in which a briefly trained model
# misses a term of data/terms.txt, and fine-tune on those. The control has as many random sentences in their place.
# Mined sentences raise the recall of the terms, and can cost precision, so the table has both. The text is synthetic.
#
#   graftline run 11-terminology.yaml && graftline table 11-terminology.yaml
axes:
  system: [baseline, random, mined]
stages:
  data:
    uses: corpus/generate
    with: { pairs: 2000, test_pairs: 400 }
  baseline:
    uses: model/train
    inputs: { corpus: $data.train }
    with: { source_language: de, layers: 1, width: 32, batch_tokens: 300, learning_rate: 0.005, epochs: 4 }
  train-output:
    uses: model/translate
    inputs: { model: $baseline.model, text: $data.train/source }
    with: { beam: 1 }
  output-tokens:
    uses: text/tokenize
    inputs: { text: $train-output.text }
    with: { language: en }
  reference-tokens:
    uses: text/tokenize
    inputs: { text: $data.train/target }
    with: { language: en }
  alignment:
    uses: align/words
    inputs: { source: $output-tokens.text, target: $reference-tokens.text }
  errors: # errors.csv and confusion.csv show what each term became
    uses: data/mine
    inputs:
      source: $data.train/source
      hypothesis: $output-tokens.text
      reference: $reference-tokens.text
      links: $alignment.links
      word_list: data/terms.txt
  subset:
    uses: data/select
    inputs: { corpus: $data.train, lines: $errors.lines }
    with: { random: { by: system, cases: { random: true, mined: false } } }
  schedule:
    uses: data/mix
    inputs: { corpus: $data.train, subset: $subset.corpus }
    with: { schedule: [corpus, subset, subset], shuffle: true }
  tuned: # `tokens: pronouns` stands for the words of the list, whatever they are
    uses: model/fine-tune
    inputs: { model: $baseline.model, corpus: $schedule.corpus, word_list: data/terms.txt }
    with: { loss: max-margin, tokens: pronouns, batch_tokens: 300, learning_rate: 0.003 }
  output:
    uses: model/translate
    inputs:
      text: $data.test/source
      model: { by: system, cases: { baseline: $baseline.model }, else: $tuned.model }
  terms: # micro weighs each occurrence alike; the default, macro, weighs each term alike
    uses: eval/pronouns
    inputs: { hypothesis: $output.text, reference: $data.test/target, word_list: data/terms.txt }
    with: { average: micro }
