# `by` chooses a value by an axis, so an ablation can leave out whole stages. Under `units: words`
# nothing asks for `codes`, and `merges` does not reach `length`: it is 3 jobs, not 4.
axes:
  units: [words, pieces]
  merges: [5, 30]
stages:
  codes:
    uses: text/learn-bpe
    inputs: { text: data/train.en }
    with: { merges: $axes.merges }
  pieces:
    uses: text/apply-bpe
    inputs: { text: data/dev.en, codes: $codes.codes }
  length:
    inputs:
      text: { by: units, cases: { words: data/dev.en }, else: $pieces.text }
    run: |
      echo "{\"units\": $(wc -w < "$text")}" > "$GRAFTLINE_METRICS"
