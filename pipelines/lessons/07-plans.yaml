# A plan names a slice of the grid. An axis that it leaves out stays at its first value, the
# baseline, and replicates always run in full. The full grid would be 18 jobs; these plans are 8.
#
#   graftline run 07-plans.yaml --plan sizes
axes:
  lines: [4, 2, 6]
  field: [1, 2, 3]
  seed: [1, 2]
replicates: [seed]
stages:
  variety:
    inputs: { text: data/train.en }
    with: { lines: $axes.lines, field: $axes.field, seed: $axes.seed }
    run: |
      awk -v seed="$seed" 'BEGIN { srand(seed) } { print rand(), $0 }' "$text" | sort > shuffled
      head -n "$lines" shuffled | cut -d ' ' -f "$((field + 1))" | sort -u > words
      echo "{\"words\": $(wc -l < words)}" > "$GRAFTLINE_METRICS"
plans:
  sizes:
    vary: [{ lines: "*" }]
  second-word:
    vary: [{ field: [1, 2] }]
