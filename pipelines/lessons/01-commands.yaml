# Any program is a stage. Its inputs and outputs arrive as variables of the same names, and naming
# another stage's output as an input is all that it takes to join them.
#
#   graftline run 01-commands.yaml        twice: the second run does nothing
#   cat artifacts/01-commands/counts/default/counts.txt
stages:
  words:
    inputs: { text: data/train.en }
    outputs: { words: words.txt }
    run: tr ' ' '\n' < "$text" | sort > "$words"
  counts:
    inputs: { words: $words.words }
    outputs: { counts: counts.txt }
    run: |
      uniq -c "$words" | sort -k1,1nr -k2 > "$counts"
      echo "{\"types\": $(wc -l < "$counts")}" > "$GRAFTLINE_METRICS"
