# A gather takes every value of an axis at once. The command gets a folder with the entries
# split=train, split=dev and split=test, and is itself one job.
axes:
  split: [train, dev, test]
stages:
  lines:
    inputs: { text: data/$(axes.split).en }
    outputs: { count: count.txt }
    run: wc -l < "$text" > "$count"
  overview:
    inputs: { counts: $lines.count@split=* }
    outputs: { table: table.txt }
    run: cd "$counts" && grep -H '' * > "$table"
