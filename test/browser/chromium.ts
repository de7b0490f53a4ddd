import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';

/** Debian's, unless $CHROMIUM names another. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
}

/** Resolves once every section and chart is drawn. `faults` gets each error, alert and request for another file. */
export async function openReport(
  browser: Browser,
  path: string,
  width = 1280,
): Promise<{ page: Page; faults: string[] }> {
  const page = await browser.newPage({ viewport: { width, height: 900 }, offline: true });
  const url = pathToFileURL(path).href;
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && faults.push(message.text()));
  page.on('request', (request) => request.url() !== url && faults.push(`it asked for ${request.url()}`));
  page.on('dialog', (dialog) => faults.push(`it showed ${dialog.message()}`) && dialog.dismiss());
  await page.goto(url);
  await page.waitForFunction(
    () => document.querySelector('main[aria-busy=false]') && !document.querySelector('figure > div:empty'),
  );
  return { page, faults };
}
