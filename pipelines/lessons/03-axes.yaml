# An axis is a choice under study. A stage becomes one job for each value of the axes that reach
# it, directly or through its inputs: here `text` is 2 jobs, and `sample` and `size` are 4 each.
#
#   graftline graph 03-axes.yaml
#   graftline run 03-axes.yaml --only language=german
axes:
  language: # values may carry fields
    english: { file: data/train.en }
    german: { file: data/train.de }
  lines: [2, 6]
stages:
  text:
    uses: text/normalize
    inputs: { text: $axes.language.file }
  sample:
    inputs: { text: $text.text }
    with: { lines: $axes.lines }
    outputs: { sample: sample.txt }
    run: head -n "$lines" "$text" > "$sample"
  size:
    inputs: { text: $sample.sample }
    run: |
      echo "{\"words\": $(wc -w < "$text")}" > "$GRAFTLINE_METRICS"
