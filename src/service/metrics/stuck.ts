import { setTimeout as sleep } from 'node:timers/promises';
import { listStuck } from '../../adapters/temporal/stuck';
import type { Workflows } from '../../adapters/temporal/workflows';

const LOOK_MS = 10 * 60_000;
/** After a look, there is none for this many times as long as it took. */
const REST_FACTOR = 20;

/**
 * On a cluster that does not mark stuck workflows, finding them takes a look at each open one. So looks go at their own
 * pace, and a scrape waits only `patienceMs` before it takes the count of the last.
 */
export function stuckCounter(workflows: Workflows, patienceMs: number): () => Promise<number | undefined> {
  let count: number | undefined;
  let looking: Promise<void> | undefined;
  let notBefore = 0;

  async function look(): Promise<void> {
    const start = Date.now();
    const stuck = await workflows.within(LOOK_MS, () => listStuck(workflows.client)).catch(() => undefined);
    count = stuck?.length;
    if (stuck) notBefore = Date.now() + REST_FACTOR * (Date.now() - start);
    looking = undefined;
  }

  return async () => {
    if (Date.now() >= notBefore) await Promise.race([(looking ??= look()), sleep(patienceMs, 0, { ref: false })]);
    return count;
  };
}
