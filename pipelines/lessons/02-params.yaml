# A param is a default that the command line can override. Results are cached by content, so going
# back to an earlier value costs nothing.
#
#   graftline run 02-params.yaml
#   graftline status 02-params.yaml --set merges=40     says "merges 20 -> 40"
#   graftline run 02-params.yaml --set lang=de
params:
  lang: en
  merges: 20
stages:
  codes:
    uses: text/learn-bpe # a built-in stage; `graftline stage` lists them
    inputs: { text: data/train.$(params.lang) }
    with: { merges: $params.merges }
  pieces:
    uses: text/apply-bpe
    inputs: { text: data/train.$(params.lang), codes: $codes.codes }
  length:
    inputs: { text: $pieces.text }
    run: |
      echo "{\"pieces\": $(wc -w < "$text")}" > "$GRAFTLINE_METRICS"
