# `include` brings in another file's params, axes and stages, so that studies share a baseline: after
# lesson 1, `words` and `counts` are cached here. Within a file, YAML's merge keys share settings.
include: 01-commands.yaml
x-frequent: &frequent # a key that starts with x- only holds an anchor
  inputs: { counts: $counts.counts }
  outputs: { words: words.txt }
  run: awk -v least="$least" '$1 >= least { print $2 }' "$counts" > "$words"
stages:
  common: { <<: *frequent, with: { least: 3 } }
  commonest: { <<: *frequent, with: { least: 10 } }
