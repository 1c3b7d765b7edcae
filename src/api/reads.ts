import type { Target } from '../adapters/temporal/targets';
import { notFound, PATIENCE_MS } from './batcher';
import { raise, RefusalError } from './problem';
import type { Services } from './services';

export const isNotFound = (error: unknown): error is RefusalError =>
  error instanceof RefusalError && error.refusal.code === 'not_found';

/** Queries a workflow, and refuses with `not_found` where there is no record to answer from. */
export async function read<Answer>(
  { workflows }: Services,
  target: Target,
  query: string,
  ...args: unknown[]
): Promise<Answer> {
  const answer = await workflows.within(PATIENCE_MS, () => workflows.query<Answer>(target, query, ...args));
  return answer ?? raise(notFound(target));
}
