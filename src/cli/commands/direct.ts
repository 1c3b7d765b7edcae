/** What the operator's commands share. They stream an installation's data through their own process. */
import { setFlagsFromString } from 'node:v8';

export const DIRECT = "\nIt goes to Temporal and the blob store directly, with the service's own variables.";

/** Left to itself, V8 lets a heap grow to four times what is in use before it collects. */
export const collectEarly = (): void => setFlagsFromString('--heap-growing-percent=15');

/** Lets a command end its hold and remove its draft. A second signal ends it at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort());
  return controller.signal;
}
