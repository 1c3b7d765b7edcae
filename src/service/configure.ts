import type { BlobStore } from '../adapters/blobs/store';
import { boardTarget, inboxTarget, repositoryTarget } from '../adapters/temporal/targets';
import { listSummaries } from '../adapters/temporal/visibility';
import type { Workflows } from '../adapters/temporal/workflows';
import { SLUICE } from '../domain/actor';
import { digest } from '../domain/digest';
import type { Policy } from '../domain/policy.schema';
import { CONFIGURE_SIGNAL } from '../workflows/protocol';

const PAGE = 100;
const CHANGING = 'changing';

/**
 * Every command from the API brings the project's policy with it. This reaches the workflows that get none: those that
 * wait on a timer, or take their commands as signals. With unchanged settings it sends nothing.
 */
export async function spreadPolicy(
  workflows: Workflows,
  blobs: BlobStore,
  project: string,
  policy: Policy,
): Promise<void> {
  const key = `policies/${project}`;
  if ((await blobs.get(key))?.toString() === digest(policy)) return;
  await blobs.put(key, CHANGING);
  const message = { name: CONFIGURE_SIGNAL, argument: { actor: SLUICE, policy } };

  for (const targetOf of [boardTarget, repositoryTarget]) await workflows.signal(targetOf(project), message);
  for (const kind of ['demand', 'issue'] as const) {
    // A workflow that continues as new moves to the front of the list, so the walk is repeated until it finds no more.
    const told = new Set<string>();
    for (let before = -1; told.size > before;) {
      before = told.size;
      let cursor: string | undefined;
      do {
        const page = await listSummaries(workflows.client, kind, { project }, PAGE, cursor);
        const ids = page.items.map(({ id }) => id).filter((id) => !told.has(id));
        await Promise.all(ids.map((id) => workflows.signal({ kind, project, id }, message)));
        for (const id of ids) told.add(id);
        cursor = page.next_cursor;
      } while (cursor !== undefined);
    }
  }
  await blobs.put(key, digest(policy));
}

/** The inbox has to know a new webhook before any record has an event for it. With unchanged ones, this sends nothing. */
export async function introduceWebhooks(
  workflows: Workflows,
  blobs: BlobStore,
  project: string,
  policy: Policy,
): Promise<void> {
  const [key, version] = [`webhooks/${project}`, digest(policy.webhooks ?? [])];
  if (((await blobs.get(key))?.toString() ?? digest([])) === version) return;
  await blobs.put(key, CHANGING);
  await workflows.signal(inboxTarget(project), { name: CONFIGURE_SIGNAL, argument: { actor: SLUICE, policy } });
  await blobs.put(key, version);
}
