/** Where a number came from: its jobs, all that they followed from, and the files at the start. */
import { type Cell, isFinal, type State } from '../../table/model.js';
import { variantWords } from '../../table/variants.js';
import { intervalWords, pWords, scoreEntry, signed } from '../../table/wording.js';
import { formatDuration, formatSize } from '../../units.js';
import type { PageFile, PageJob } from '../model.js';
import { data, jobsBehind, jobTitle, variantOf } from './data.js';
import { type Child, factTable, html, Menu, plainTable } from './dom.js';

export const stateBadge = (state: State, text: string = state): HTMLElement =>
  html('span', { class: `state ${state}` }, text);

function fileTable(files: readonly PageFile[]): HTMLElement {
  const distinct = new Map(files.map((file) => [`${file.name} ${file.digest}`, file]));
  const rows = [...distinct.values()].map(({ role, name, size, digest }) => [
    name,
    role,
    formatSize(size),
    html('code', {}, digest),
  ]);
  return plainTable(['File', 'As', 'Size', 'SHA-256'], rows);
}

function part(title: string, facts: Readonly<Record<string, string>> | readonly PageFile[] = []): Child[] {
  if (Object.keys(facts).length === 0) return [];
  return [html('h4', {}, title), Array.isArray(facts) ? fileTable(facts) : factTable(facts as Record<string, string>)];
}

/** Its content is only made when it is opened, since a gather may have thousands of jobs behind it. */
function jobDetails(job: PageJob): HTMLDetailsElement {
  const { state, reason, values, sources, result } = job;
  const time = result ? `, ${formatDuration(result.seconds)}` : '';
  const summary = html('summary', {}, jobTitle(job), ' ', html('span', { class: 'soft' }, stateBadge(state), time));
  const details = html('details', {}, summary);
  const fill = (): void => {
    const content = html(
      'div',
      { class: 'card' },
      reason !== undefined && html('p', { class: 'notice' }, reason),
      part('Settings and inputs', values),
      part('Files read', sources),
      part('Metrics', result?.metrics),
      part('Outputs', result?.outputs),
      part('Code', result?.code),
      part('Made with', result && { ...result.provenance, finished: result.created, key: result.key }),
    );
    details.append(content);
  };
  details.addEventListener('toggle', fill, { once: true });
  return details;
}

function lineageView(job: number, isOpen: boolean): HTMLElement {
  const lineage = jobsBehind(job);
  const steps = lineage.map(jobDetails);
  steps[0].open = isOpen;
  const sources = lineage.flatMap((each) => each.sources);
  return html(
    'div',
    {},
    !lineage[0].result &&
      html('p', { class: 'notice' }, 'It has no current result. These are its files and settings now.'),
    html('h4', {}, 'Input files'),
    sources.length > 0 ? fileTable(sources) : html('p', { class: 'soft' }, 'None: its stages made all of its data.'),
    html('h4', {}, 'The job, and all that it follows from'),
    steps,
  );
}

function showDialog(title: string, ...content: Child[]): void {
  const close = html('button', { class: 'button', click: () => dialog.close() }, 'Close');
  const dialog = html(
    'dialog',
    { 'aria-label': title },
    html('div', { class: 'controls' }, html('h3', {}, title), close),
    content,
  );
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

export function showJob(job: number): void {
  showDialog(jobTitle(data.jobs[job]), lineageView(job, true));
}

export function showCell(title: string, cell: Cell, decimals: number): void {
  const { runs, comparison, signature } = cell;
  const test = comparison?.test;
  const facts = factTable({
    Score: scoreEntry(cell, decimals).text,
    Signature: signature && html('code', {}, signature),
    Difference: comparison && `${signed(comparison.difference, decimals)} from ${variantWords(comparison.baseline)}`,
    '95% interval': test && intervalWords(test.interval, decimals),
    p: test ? `${pWords(test.p)}, over ${test.over}` : comparison && `not tested: ${comparison.untested}`,
  });
  const values = runs.map(({ job, state, value, reason = '' }) => [
    variantOf(job),
    value === undefined || isFinal(state) ? String(value ?? '-') : `(${value})`,
    html('span', {}, stateBadge(state), ` ${reason}`),
  ]);
  const lineage = html('div');
  const draw = (): void => lineage.replaceChildren(lineageView(runs[menu.index].job, false));
  const menu = new Menu(
    'Trace',
    runs.map(({ job }) => variantOf(job)),
    draw,
  );
  draw();
  showDialog(title, facts, plainTable(['Job', 'Value', 'State'], values), html('p', {}, menu.element), lineage);
}
