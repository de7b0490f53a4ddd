/** What several evaluation stages declare alike. Light, so that definitions may import it. */

export const statisticsOutput = {
  description: 'What was counted in each sentence, and the signatures: all that a significance test needs.',
  kind: 'file',
  fileName: 'statistics.jsonl',
} as const;
