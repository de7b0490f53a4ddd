/** Small pieces of English that messages share. */

/** Edits that turn one word into the other, where swapping two neighbours is one edit. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (swapped) row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

export function closest(word: string, choices: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.min(Math.floor(word.length / 3), 3) + 2;
  for (const choice of choices) {
    if (Math.abs(choice.length - word.length) >= least) continue;
    const distance = editDistance(word.toLowerCase(), choice.toLowerCase());
    if (distance < least && distance < word.length) [best, least] = [choice, distance];
  }
  return best;
}

/** "a, b, c", cut short when there are many. */
export function listed(items: readonly string[], most = 12): string {
  const rest = items.length > most ? ` and ${items.length - most} more` : '';
  return items.slice(0, most).join(', ') + rest;
}

/** The end of a message about an unknown name. */
export function suggestion(word: string, choices: Iterable<string>, most?: number): string {
  const all = [...choices];
  const near = closest(word, all);
  if (near !== undefined) return `; did you mean "${near}"?`;
  return all.length === 0 ? '; there are none' : `; the choices are ${listed(all, most)}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
