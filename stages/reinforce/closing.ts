export type Hold = <Open extends { close(): void }>(open: Open) => Open;

/** Closes all that `work` has passed to `hold`, however it ends. */
export async function closing<Result>(work: (hold: Hold) => Promise<Result>): Promise<Result> {
  const held: { close(): void }[] = [];
  try {
    return await work((open) => {
      held.push(open);
      return open;
    });
  } finally {
    for (const open of held) open.close();
  }
}
