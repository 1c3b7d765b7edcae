import { chromium, type Browser, type BrowserContext, type BrowserContextOptions } from 'playwright-core';
import { findProgram } from '../src/adapters/process/programs';
import type { Rig } from './rig';

export function openBrowser(): Promise<Browser> {
  const executablePath = findProgram(process.env.CHROMIUM_BIN ?? 'chromium');
  if (!executablePath) throw new Error('there is no chromium on the PATH; install it, or set CHROMIUM_BIN');
  return chromium.launch({ executablePath, args: ['--disable-quic', '--disable-gpu'] });
}

export async function followInvite(
  browser: Browser,
  link: string,
  options?: BrowserContextOptions,
): Promise<BrowserContext> {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  await page.goto(link);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  await page.close();
  return context;
}

export async function signedIn(rig: Rig, measure: (context: BrowserContext) => Promise<void>): Promise<void> {
  const browser = await openBrowser();
  const { url } = await rig.admin<{ url: string }>('POST', '/v1/invites', { name: 'reader', role: 'reviewer' });
  await followInvite(browser, url, { baseURL: new URL(url).origin, viewport: { width: 1440, height: 900 } })
    .then(measure)
    .finally(() => browser.close());
}
