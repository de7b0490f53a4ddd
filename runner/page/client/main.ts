/** The report's page. It is bundled into the file, and runs in the reader's browser. */
import { groupBy } from '../../groups.js';
import { isFinal } from '../../table/model.js';
import { formatDuration } from '../../units.js';
import { counted } from '../../words.js';
import { curveCards } from './curves.js';
import { data, secondsOf } from './data.js';
import { html } from './dom.js';
import { matrixCards } from './matrices.js';
import { pipelineCards } from './pipeline.js';
import { stateBadge } from './provenance.js';
import { resultCards } from './results.js';
import { sentenceCards } from './sentences.js';

const SECTIONS = [
  { title: 'Results', has: data.tables, cards: resultCards },
  { title: 'Sentences', has: data.sentences, cards: sentenceCards },
  { title: 'Curves', has: data.curves, cards: curveCards },
  { title: 'Matrices', has: data.matrices, cards: matrixCards },
  { title: 'Pipeline', has: data.jobs, cards: pipelineCards },
].filter(({ has }) => has.length > 0);

function header(): HTMLElement {
  const { title, description, jobs, warnings } = data;
  const states = [...groupBy(jobs, ({ state }) => state)].flatMap(([state, { length }]) => [
    stateBadge(state, `${counted(length, 'job')} ${state}`),
    ' · ',
  ]);
  const unfinished = jobs.some(({ state }) => !isFinal(state))
    ? ['This study is not finished. Cells that are not final say so.']
    : [];
  return html(
    'header',
    {},
    html('h1', {}, title),
    description !== '' && html('p', {}, description),
    html(
      'p',
      { class: 'soft' },
      states,
      `${formatDuration(secondsOf(jobs))} of work · Click a number to see where it came from.`,
    ),
    [...unfinished, ...warnings.slice(0, 5)].map((text) => html('p', { class: 'notice' }, text)),
  );
}

const sections = SECTIONS.map(({ title }) => html('section', { id: title.toLowerCase() }, html('h2', {}, title)));
const links = SECTIONS.map(({ title }) => html('a', { href: `#${title.toLowerCase()}` }, title));
const main = html('main', { 'aria-busy': 'true' }, sections);
document.body.append(
  header(),
  html('nav', {}, html('div', {}, links)),
  main,
  html('footer', {}, `Made by Graftline ${data.version}.`),
);
for (const [at, { cards }] of SECTIONS.entries()) sections[at].append(...(await cards()));
main.setAttribute('aria-busy', 'false');
