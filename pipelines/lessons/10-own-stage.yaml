# A stage of your own in TypeScript has checked settings, typed inputs and metrics, like a built-in
# one. It needs no build step, and an edit of it or of what it imports reruns it.
axes:
  words: [7, 8]
stages:
  long:
    uses: ./scripts/long-lines.ts
    inputs: { text: data/train.en }
    with: { words: $axes.words }
