/** Once a demand is done, its documents are offered as an issue of their own. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { IssueSummary } from '../../domain/issue/record.schema';
import { TIRELESSLY, type Client } from '../client/client';

const NEWEST = 100;
const POLL_MS = 250;

/** Nothing where it has not appeared within that time. */
export async function findDocumentsIssue(
  client: Client,
  demand: string,
  patienceMs: number,
): Promise<IssueSummary | undefined> {
  for (const deadline = Date.now() + patienceMs; ; await sleep(POLL_MS)) {
    const { items } = await client.list<IssueSummary>('issue.list', {}, NEWEST, TIRELESSLY);
    const found = items.find(({ documents_of }) => documents_of === demand);
    if (found || Date.now() >= deadline) return found;
  }
}
