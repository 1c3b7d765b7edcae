/** Where services share the machine's ports, one issue's `ready` would be answered by another's server. So they take turns. */
import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 200;

let isHeld = false;

/** Gives `undefined`, and does no work, where `givesUp` says so during the wait. */
export async function withServiceLock<Result>(
  givesUp: () => boolean | Promise<boolean>,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  while (isHeld) {
    await sleep(RETRY_MS);
    if (await givesUp()) return undefined;
  }
  isHeld = true;
  return work().finally(() => (isHeld = false));
}
