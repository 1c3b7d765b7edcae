import type { Push } from '../../domain/delivery/reports.schema';
import type { Repository } from '../shift/site';

/**
 * Of a head that Sluice has not been told of. It may be Sluice's own, whose report was lost. Before there is a pull
 * request, only the commit itself can say.
 */
export async function othersPush(
  { clone, forge }: Repository,
  { branch, number }: { branch: string; number?: number },
  head: string,
): Promise<Push | undefined> {
  if (!forge.tracker) return undefined;
  const by = number === undefined ? undefined : await forge.tracker.pusherOf({ number, branch, commit: head });
  const isOwn = by === undefined ? await clone.isOwn(head) : by === (await forge.check());
  return isOwn ? undefined : { head, by };
}
