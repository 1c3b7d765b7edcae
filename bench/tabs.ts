/** What fifty open tabs of the console cost the service. */
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { BrowserContext, Page } from 'playwright-core';
import { signedIn } from './browser';
import { PROJECT, type Rig } from './rig';
import { median, repeat, rounded, time } from './timing';

const TABS = 50;
const RECORDS = 10;
const CHANGES = 15;
const IDLE_MS = 15_000;
const ROUNDS = 10;
/** Three of the tabs' looks. */
const ROUND_MS = 2700;
const SETTLE_MS = 1000;

const ISSUE = { title: 'The receipt shows the wrong date', prompt: 'Mend it', labels: ['bug'] };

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

function delaysOfChanges(rig: Rig, issue: string, page: Page): Promise<number[]> {
  return repeat(CHANGES, async () => {
    const body = `Seen ${Math.random()}`;
    await sleep(Math.random() * 1000);
    await rig.call('POST', `${PROJECT}/${issue}/comment`, { body });
    return time(() => page.evaluate(untilShown, body));
  });
}

/** Comments on a new issue, back to back. */
async function commandTimes(rig: Rig): Promise<number[]> {
  const { id } = await rig.call('POST', `${PROJECT}/issues`, ISSUE);
  await sleep(SETTLE_MS);
  const times: number[] = [];
  for (const end = performance.now() + ROUND_MS; performance.now() < end;)
    times.push(await time(() => rig.call('POST', `${PROJECT}/issues/${id}/comment`, { body: 'Seen' })));
  return times;
}

/** The browser is frozen for every other round, so that both kinds of round meet the same machine. */
async function withAndWithout(rig: Rig, context: BrowserContext): Promise<[number[], number[]]> {
  const session = await (context.browser() ?? assert.fail()).newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  // Playwright starts it as the leader of a process group.
  const { id: leader } = processInfo.find(({ type }) => type === 'browser') ?? assert.fail();
  const round = async (): Promise<[number[], number[]]> => {
    const watched = await commandTimes(rig);
    process.kill(-leader, 'SIGSTOP');
    return [watched, await commandTimes(rig).finally(() => process.kill(-leader, 'SIGCONT'))];
  };
  await round(); // Warms up
  const rounds = await repeat(ROUNDS, round);
  return [rounds.flatMap(([watched]) => watched), rounds.flatMap(([, alone]) => alone)];
}

export async function measureTabs(rig: Rig, temporal: Client): Promise<void> {
  const make = (kind: string, body: object): Promise<string[]> =>
    repeat(RECORDS, async () => `${kind}/${(await rig.call('POST', `${PROJECT}/${kind}`, body)).id}`);
  const [demands, issues] = [await make('demands', { title: 'Export invoices' }), await make('issues', ISSUE)];
  const routes = [...issues, ...demands, 'inbox', 'board', 'demands', 'issues', 'runs'];
  await signedIn(rig, async (context) => {
    for (let tab = 0; tab < TABS; tab++)
      await (await context.newPage()).goto(`/projects/default/${routes[tab % routes.length]}`);
    await sleep(5000);
    const before = await eventsIn(temporal);
    await sleep(IDLE_MS);
    const grown = (await eventsIn(temporal)) - before;
    const [watched, alone] = await withAndWithout(rig, context);
    const delays = await delaysOfChanges(rig, routes[0] ?? '', context.pages()[0] ?? assert.fail());
    console.table({
      [`${TABS} tabs`]: {
        'events in 15 idle s': grown,
        'ms until a change shows': rounded(median(delays), 0),
        'at most': rounded(Math.max(...delays), 0),
        "a command's ms": rounded(median(watched)),
        'with no tab': rounded(median(alone)),
        ratio: rounded(median(watched) / median(alone), 2),
      },
    });
  });
}
