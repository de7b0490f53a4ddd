/** The scores by variant with which a run ends. `graftline table` has the same, with differences and signatures. */
import type { Job } from '../expand/job.js';
import type { Pipeline } from '../read/model.js';
import type { Outcome } from '../schedule/events.js';
import { buildTables } from '../table/build.js';
import { chooseColumns } from '../table/columns.js';
import { gridLines } from '../table/formats/text.js';
import { gridOf } from '../table/grid.js';
import { spreadNotes, stateNotes } from '../table/notes.js';
import { type Finding, standingsOf } from '../table/standing.js';
import { oneLine } from '../table/wording.js';

const MOST_ROWS = 60;

export function scoreLines(pipeline: Pipeline, outcomes: ReadonlyMap<Job, Outcome>): string[] {
  if (![...outcomes.values()].some(({ result }) => result && Object.keys(result.metrics).length > 0)) return [];
  const findings = [...outcomes].map(([job, { status, reason, result }]): [Job, Finding] => [
    job,
    { result, reason, failure: status === 'failed' ? reason : undefined },
  ]);
  const standings = standingsOf(new Map(findings));
  const columns = chooseColumns(standings, {}).filter(({ metric }) => metric !== '');
  return buildTables(pipeline, standings, columns).flatMap((whole) => {
    const table = { ...whole, rows: whole.rows.slice(0, MOST_ROWS) };
    const hidden = whole.rows.length - table.rows.length;
    const rest = hidden > 0 ? [`... and ${hidden} more variants; "graftline table" has them all`] : [];
    const notes = [...rest, ...spreadNotes(table), ...stateNotes(table)].map(oneLine);
    return [...gridLines(gridOf(table, {})), ...(notes.length > 0 ? [...notes, ''] : [])];
  });
}
