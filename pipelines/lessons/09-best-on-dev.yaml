# Wraps an outside Python program, picks its best learning rate on dev, and scores only that on test.
# `files` names the code that a command needs, and `tools` what else could change its results.
axes:
  rate: [0.01, 0.5, 20]
  seed: [1, 2, 3]
replicates: [seed]
x-python: &python
  files: [scripts/classify.py]
  tools: [python3 --version]
stages:
  train:
    <<: *python
    inputs: { data: data/reviews-train.tsv }
    with: { rate: $axes.rate, seed: $axes.seed }
    outputs: { model: model.json }
    run: python3 scripts/classify.py train "$data" "$rate" "$seed" > "$model"
  dev: &score
    <<: *python
    inputs: { data: data/reviews-dev.tsv, model: $train.model }
    run: python3 scripts/classify.py score "$data" "$model" > "$GRAFTLINE_METRICS"
  chosen: # for each seed, the model with the rate whose mean loss is lowest
    uses: select/best
    inputs: { metrics: $dev.metrics@rate=*, candidates: $train.model@rate=* }
    with: { metric: loss }
  test:
    <<: *score
    inputs: { data: data/reviews-test.tsv, model: $chosen.best }
