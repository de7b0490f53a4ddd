/** Builds the page's elements. Users' text only ever becomes text nodes, never markup. */

export type Child = Node | string | undefined | false;
type Attributes = Readonly<Record<string, string | number | undefined | ((event: Event) => void)>>;

export const present = (children: readonly Child[]): (Node | string)[] =>
  children.filter((child) => child !== undefined && child !== false);

function filled<E extends Element>(
  element: E,
  attributes: Attributes,
  children: readonly (Child | readonly Child[])[],
): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of present(children.flat())) element.append(child);
  return element;
}

/** An attribute whose value is a function is a listener for the event of that name. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | readonly Child[])[]
): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: (Child | readonly Child[])[]): SVGElement {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** A labelled menu, which is hidden while it offers no choice. */
export class Menu {
  readonly #select = html('select');
  readonly element: HTMLLabelElement;

  constructor(title: string, choices: readonly string[], onChange: () => unknown) {
    this.element = html('label', {}, title, this.#select);
    this.#select.setAttribute('aria-label', title);
    this.#select.addEventListener('change', onChange);
    this.offer(choices);
  }

  get index(): number {
    return this.#select.selectedIndex;
  }

  offer(choices: readonly string[], index = 0): void {
    this.#select.replaceChildren();
    for (const choice of choices) this.#select.append(html('option', {}, choice));
    this.#select.selectedIndex = Math.max(index, 0);
    this.element.hidden = choices.length < 2;
  }
}

export function searchBox(placeholder: string, onInput: () => unknown): HTMLInputElement {
  return html('input', { type: 'search', placeholder, 'aria-label': placeholder, input: onInput });
}

/** For matching what a reader types. */
export const folded = (text: string): string => text.normalize().toLowerCase();

export function card(title: string, controls: readonly Child[], ...content: Child[]): HTMLElement {
  return html('div', { class: 'card' }, html('div', { class: 'controls' }, html('h3', {}, title), controls), content);
}

export function plainTable(titles: readonly string[], rows: readonly (readonly Child[])[]): HTMLElement {
  const line = (tag: 'th' | 'td', cells: readonly Child[]): HTMLElement =>
    html(
      'tr',
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  const body = html(
    'tbody',
    {},
    rows.map((row) => line('td', row)),
  );
  return html(
    'div',
    { class: 'scroll' },
    html('table', { class: 'plain' }, html('thead', {}, line('th', titles)), body),
  );
}

export function factTable(facts: Readonly<Record<string, Child>>): HTMLElement {
  const rows = Object.entries(facts).flatMap(([name, value]) =>
    value === undefined ? [] : html('tr', {}, html('th', { scope: 'row' }, name), html('td', {}, value)),
  );
  return html('table', { class: 'facts' }, html('tbody', {}, rows));
}

export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
