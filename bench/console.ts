/** The console, in a real Chromium on the same machine. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { BrowserContext, Page } from 'playwright-core';
import { fillBoards } from './board';
import { followInvite, openBrowser } from './browser';
import { PROJECT, type Rig } from './rig';
import { median, repeat, rounded, time } from './timing';

const LOADS = 9;
const TABS = 50;
const RECORDS = 10;
const COMMANDS = 300;
const CHANGES = 15;
const IDLE_MS = 15_000;
const SCROLL_PX_A_FRAME = 400;

const ISSUE = { title: 'The receipt shows the wrong date', prompt: 'Mend it', labels: ['bug'] };

async function signedIn(rig: Rig, measure: (context: BrowserContext) => Promise<void>): Promise<void> {
  const browser = await openBrowser();
  const { url } = await rig.admin<{ url: string }>('POST', '/v1/invites', { name: 'reader', role: 'reviewer' });
  await followInvite(browser, url, { baseURL: new URL(url).origin, viewport: { width: 1440, height: 900 } })
    .then(measure)
    .finally(() => browser.close());
}

/** With nothing in the browser's cache. */
async function scriptKilobytes(page: Page, route: string, shown: string): Promise<number> {
  await (await page.context().newCDPSession(page)).send('Network.clearBrowserCache');
  await page.goto(`/projects/${route}`);
  await page.locator(shown).first().waitFor();
  const sizes = await page.evaluate(() =>
    (performance.getEntriesByType('resource') as PerformanceResourceTiming[]).flatMap(({ name, encodedBodySize }) =>
      name.endsWith('.js') ? [encodedBodySize] : [],
    ),
  );
  return rounded(sizes.reduce((sum, bytes) => sum + bytes, 0) / 1000, 0);
}

async function firstRowsMs(page: Page, project: string): Promise<number> {
  await page.goto(`/projects/${project}/board`, { waitUntil: 'commit' });
  return (
    (await (await page.waitForFunction(() => document.querySelector('.card') && performance.now())).jsonValue()) ?? NaN
  );
}

/** Runs in the page. A browser reports the tasks of over 50 ms. */
async function scrollToEnd([rows, step]: readonly [number, number]): Promise<{ rows: number; longest: number }> {
  const most = { rows: 0, longest: 0 };
  new PerformanceObserver(
    (list) => (most.longest = Math.max(most.longest, ...list.getEntries().map(({ duration }) => duration))),
  ).observe({ type: 'longtask' });
  while (!document.querySelector(`[aria-posinset="${rows}"]`)) {
    document.querySelector('.cards')?.scrollBy(0, step);
    await new Promise(requestAnimationFrame);
    most.rows = Math.max(most.rows, document.querySelectorAll('.card').length);
  }
  return most;
}

export async function measurePages(rig: Rig): Promise<void> {
  await fillBoards(rig.call);
  const { id } = await rig.call('POST', `${PROJECT}/demands`, { title: 'Export invoices' });
  await signedIn(rig, async (context) => {
    const page = await context.newPage();
    console.table({
      'Compressed script, KB': {
        inbox: await scriptKilobytes(page, 'default/inbox', '.wait'),
        board: await scriptKilobytes(page, 'small/board', '.card'),
        document: await scriptKilobytes(page, `default/demands/${id}/documents/idea`, 'article'),
      },
    });
    const loads = await repeat(
      LOADS,
      async () => [await firstRowsMs(page, 'small'), await firstRowsMs(page, 'large')] as const,
    );
    const [small, large] = [median(loads.map(([ms]) => ms)), median(loads.map(([, ms]) => ms))];
    console.table({
      "A board's first rows": {
        'ms at 1,000 rows': rounded(small, 0),
        'at 10,000': rounded(large, 0),
        ratio: rounded(large / small, 2),
      },
    });
    const { rows, longest } = await page.evaluate(scrollToEnd, [10_000, SCROLL_PX_A_FRAME] as const);
    console.table({
      'Scrolling through 10,000': { 'most rows in the page': rows, 'longest task, ms': longest || 'under 50' },
    });
  });
}

async function eventsIn(temporal: Client): Promise<number> {
  let events = 0;
  for await (const { workflowId } of temporal.workflow.list({ query: "ExecutionStatus = 'Running'" }))
    events += (await temporal.workflow.getHandle(workflowId).describe()).historyLength;
  return events;
}

/** Runs in the page. Playwright's own wait looks only once a second in a tab that is not in front. */
const untilShown = (text: string): Promise<void> =>
  new Promise((resolve) => {
    const look = (): void => (document.body.textContent.includes(text) ? resolve() : void setTimeout(look, 10));
    look();
  });

export async function measureTabs(rig: Rig, temporal: Client): Promise<void> {
  const make = (kind: string, body: object): Promise<string[]> =>
    repeat(RECORDS, async () => `${kind}/${(await rig.call('POST', `${PROJECT}/${kind}`, body)).id}`);
  const [demands, issues] = [await make('demands', { title: 'Export invoices' }), await make('issues', ISSUE)];
  const routes = ['inbox', 'board', 'demands', 'issues', 'runs', ...demands, ...issues];
  async function commandMs(): Promise<number> {
    await sleep(3000);
    const { id } = await rig.call('POST', `${PROJECT}/issues`, ISSUE);
    return median(
      await repeat(COMMANDS, () => time(() => rig.call('POST', `${PROJECT}/issues/${id}/comment`, { body: 'Seen' }))),
    );
  }

  await commandMs(); // Warms up
  const alone = [await commandMs()];
  let watched = NaN;
  await signedIn(rig, async (context) => {
    for (let tab = 0; tab < TABS; tab++)
      await (await context.newPage()).goto(`/projects/default/${routes[tab % routes.length]}`);
    await sleep(5000);
    const before = await eventsIn(temporal);
    await sleep(IDLE_MS);
    const grown = (await eventsIn(temporal)) - before;
    watched = median([await commandMs(), await commandMs(), await commandMs()]);

    const page = context.pages()[routes.length - 1];
    const delays = await repeat(CHANGES, async () => {
      const body = `Seen ${Math.random()}`;
      await sleep(Math.random() * 1000);
      await rig.call('POST', `${PROJECT}/${routes.at(-1)}/comment`, { body });
      return time(async () => page?.evaluate(untilShown, body));
    });
    console.table({
      [`${TABS} tabs`]: {
        'events in 15 idle s': grown,
        'ms until a change shows': rounded(median(delays), 0),
        'at most': rounded(Math.max(...delays), 0),
      },
    });
  });
  alone.push(await commandMs());
  const floor = (Math.min(...alone) + Math.max(...alone)) / 2;
  console.table({
    'A command': {
      'ms with no tab': rounded(floor),
      [`with ${TABS}`]: rounded(watched),
      ratio: rounded(watched / floor, 2),
    },
  });
}
