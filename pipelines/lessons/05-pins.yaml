# A pin fixes an axis on one edge. One stage prepares every split, and its reader takes two of them.
axes:
  split: [train, dev, test]
  held-out: [dev, test]
stages:
  vocabulary:
    inputs: { text: data/$(axes.split).en }
    outputs: { words: words.txt }
    run: tr ' ' '\n' < "$text" | sort -u > "$words"
  overlap:
    inputs:
      known: $vocabulary.words@split=train
      seen: $vocabulary.words@split=$axes.held-out
    run: |
      echo "{\"shared\": $(comm -12 "$known" "$seen" | wc -l)}" > "$GRAFTLINE_METRICS"
