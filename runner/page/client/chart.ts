/** The frame that every chart has. */
import { type PlotOptions, plot } from '@observablehq/plot';
import { download, html } from './dom.js';

/** Plain values, not the page's variables, so that a saved chart keeps them. They read on light and on dark. */
export const COLOURS = { good: '#12936a', bad: '#dd5a1f', changed: '#3f74e0', neutral: '#8791a1' };

/** Is drawn once it has a width, and again when that changes. */
export function chart(title: string, optionsFor: (width: number) => PlotOptions, className?: string): HTMLElement {
  const holder = html('div', { class: className });
  const save = (): void => {
    const text = new XMLSerializer().serializeToString(holder.firstChild as Node);
    download(`${title}.svg`, 'image/svg+xml', text);
  };
  let drawnAt = 0;
  new ResizeObserver(() => {
    const width = holder.offsetWidth;
    if (width === 0 || width === drawnAt) return;
    drawnAt = width;
    holder.replaceChildren(plot({ width, ariaLabel: title, style: { fontSize: '11px' }, ...optionsFor(width) }));
  }).observe(holder);
  const button = html('button', { class: 'link', title: 'Save this chart', click: save }, 'SVG');
  return html('figure', {}, html('figcaption', {}, title, button), holder);
}
