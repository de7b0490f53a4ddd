/** Two variants' sentences side by side, with their differences marked, to sort and to search. */
import { gainsOf } from '../../diff/gains.js';
import { changeRows, settingChanges } from '../../diff/settings.js';
import { counted } from '../../words.js';
import type { PageSystem, SentenceSet } from '../model.js';
import { data, jobsBehind, variantOf } from './data.js';
import { card, folded, html, Menu, plainTable, present, searchBox } from './dom.js';
import { highlight, type OpenSystem, openSystem, pairElement } from './pairs.js';

const PAGE = 10;
const ORDERS = ['most gained', 'most lost', 'changed, in order', 'all, in order'];

const names = (systems: readonly PageSystem[]): string[] => systems.map(({ job }) => variantOf(job));

/** The system most like `a` that is another variant, not just another replicate. */
function partnerOf(a: PageSystem, systems: readonly PageSystem[]): number {
  const own = data.jobs[a.job].variant;
  const distances = systems.map(({ job }) => {
    const differing = Object.entries(data.jobs[job].variant).filter(([axis, label]) => (own[axis] ?? label) !== label);
    const distance = differing.reduce((sum, [axis]) => sum + (data.replicates.includes(axis) ? 1000 : 1), 0);
    return job === a.job ? Number.MAX_SAFE_INTEGER : distance;
  });
  return distances.indexOf(distances.reduce((least, distance) => Math.min(least, distance)));
}

function settingsView(a: PageSystem, b: PageSystem): HTMLElement | undefined {
  const stages = data.graph.nodes.map(({ stage }) => stage);
  const rows = changeRows(settingChanges(jobsBehind(a.job), jobsBehind(b.job), stages));
  if (rows.length === 0) return undefined;
  return html(
    'details',
    {},
    html('summary', { class: 'soft' }, 'The settings that differ'),
    plainTable(['', 'A', 'B'], rows),
  );
}

class SentenceCard {
  readonly #stage = new Menu(
    'Stage',
    data.sentences.map(({ stage }) => stage),
    () => this.#offerSystems(),
  );
  readonly #a = new Menu('A', [], () => this.#offerPartners(this.#partners[this.#b.index]));
  readonly #b = new Menu('B', [], () => this.#open());
  readonly #metric = new Menu('By', [], () => this.#draw());
  readonly #order = new Menu('Show', ORDERS, () => this.#draw());
  readonly #search = searchBox('Search sentences', () => this.#draw());
  readonly #about = html('div');
  readonly #list = html('div');
  /** Those that were scored on the same sentences as A. */
  #partners: readonly PageSystem[] = [];
  #opened: { a: OpenSystem; b: OpenSystem; metrics: string[]; count: number; folded?: string[] } | undefined;
  #requests = 0;

  get #set(): SentenceSet {
    return data.sentences[this.#stage.index];
  }

  async element(): Promise<HTMLElement> {
    await this.#offerSystems();
    const [stage, a, b, metric, order] = [this.#stage, this.#a, this.#b, this.#metric, this.#order].map(
      (menu) => menu.element,
    );
    const choices = html('div', { class: 'controls' }, a, b);
    return card('Side by side', [stage, metric, order, this.#search], choices, this.#about, this.#list);
  }

  #offerSystems(): Promise<void> {
    this.#a.offer(names(this.#set.systems));
    return this.#offerPartners();
  }

  #offerPartners(earlier?: PageSystem): Promise<void> {
    const a = this.#set.systems[this.#a.index];
    this.#partners = this.#set.systems.filter(({ testSet }) => testSet === a.testSet);
    const kept = earlier && earlier !== a ? this.#partners.indexOf(earlier) : -1;
    this.#b.offer(names(this.#partners), kept >= 0 ? kept : partnerOf(a, this.#partners));
    return this.#open();
  }

  async #open(): Promise<void> {
    const request = ++this.#requests;
    const [first, second] = [this.#set.systems[this.#a.index], this.#partners[this.#b.index]];
    const [a, other] = await Promise.all([first, second].map(openSystem));
    if (request !== this.#requests) return;
    const b = first === second ? a : other;
    const metrics = Object.keys(b.scores).filter((metric) => a.scores[metric]);
    this.#metric.offer(metrics, metrics.indexOf(this.#opened?.metrics[this.#metric.index] ?? ''));
    this.#order.element.hidden = a === b;
    this.#opened = { a, b, metrics, count: first.count };
    this.#about.replaceChildren(...present([settingsView(first, second)]));
    this.#draw();
  }

  #draw(most = PAGE): void {
    const opened = this.#opened;
    if (!opened) return;
    const { a, b, metrics, count } = opened;
    const metric = metrics[this.#metric.index];
    const better = this.#set.better[metric];
    const gains = metric === undefined ? b.output.map(() => 0) : gainsOf(a.scores[metric], b.scores[metric], better);
    const all = [...b.output.keys()];
    const changed = all.filter((row) => a.output[row] !== b.output[row]);
    const query = this.#search.value.trim().normalize();
    const order = a === b ? 3 : this.#order.index;
    // A search looks through all sentences, changed or not.
    let rows = order === 3 || (query !== '' && order !== 2) ? all : changed;
    if (query !== '') {
      const texts = [a.output, b.output, ...b.context.map(([, lines]) => lines)];
      opened.folded ??= all.map((row) => folded(texts.map((lines) => lines[row]).join('\n')));
      rows = rows.filter((row) => opened.folded?.[row].includes(folded(query)));
    }
    if (order < 2) rows = rows.toSorted((x, y) => (order === 0 ? gains[y] - gains[x] : gains[x] - gains[y]));

    const [gained, lost] = [1, -1].map((sign) => gains.filter((gain) => sign * gain > 0).length);
    const facts = [
      all.length < count ? `The first ${all.length} of ${count} sentences.` : `${counted(count, 'sentence')}.`,
      a !== b &&
        `${changed.length} differ${metric === undefined ? '' : `: by ${metric}, ${gained} gained and ${lost} lost`}.`,
      query !== '' && `${rows.length} found.`,
    ];
    const verdictOf = (gain: number): string | undefined =>
      better && gain !== 0 ? (gain > 0 ? 'good' : 'bad') : undefined;
    const more = html('button', { class: 'button', click: () => this.#draw(most + 5 * PAGE) }, 'Show more');
    const content = [
      html('p', { class: 'soft', role: 'status' }, present(facts).join(' ')),
      ...rows.slice(0, most).map((row) => pairElement(a, b, row, metric, verdictOf(gains[row]))),
      rows.length > most && more,
    ];
    this.#list.replaceChildren(...present(content));
    highlight(this.#list, query);
  }
}

export async function sentenceCards(): Promise<HTMLElement[]> {
  return data.sentences.length > 0 ? [await new SentenceCard().element()] : [];
}
