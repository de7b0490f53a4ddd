# A reward of your own is a TypeScript function from samples to numbers. This one teaches a model to do without the word
# "very". The folder is an input, so an edit of the reward or of what it imports reruns the fine-tuning.
axes:
  system: [baseline, plain]
stages:
  data:
    uses: corpus/generate
    with: { pairs: 1500, test_pairs: 200 }
  baseline:
    uses: model/train
    inputs: { corpus: $data.train }
    with: { source_language: de, layers: 1, width: 48, batch_tokens: 400, learning_rate: 0.005, epochs: 8 }
  tuned:
    uses: model/reinforce
    inputs: { model: $baseline.model, corpus: $data.train, dev: $data.dev, module: scripts/plain-style }
    with: { method: mo-reinforce, reward: module, batch_size: 32, learning_rate: 0.002, epochs: 1 }
  output:
    uses: model/translate
    inputs:
      text: $data.test/source
      model: { by: system, cases: { baseline: $baseline.model, plain: $tuned.model } }
  style:
    inputs: { text: $output.text }
    run: awk '/ very / { n++ } END { print "{\"very\":", n + 0, "}" }' "$text" > "$GRAFTLINE_METRICS"
