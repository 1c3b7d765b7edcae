/** Keeps a page up to date with one small request a second, whatever it shows. A hidden tab makes none. */
import { useQuery, type Query } from '@tanstack/react-query';
import { queryClient } from './cache';
import { get, withQuery, type Refusal } from './http';
import { LOOK_MS } from './pace';
import type { VersionsReply } from './types';

const LIVE_KEY = 'live';

/** The version of its topic that a query was last read at, or after. */
const readAt = new WeakMap<Query, string>();

async function look(project: string): Promise<null> {
  const queries = queryClient
    .getQueryCache()
    .findAll({ type: 'active', predicate: ({ queryKey }) => queryKey[0] !== LIVE_KEY });
  const of = [...new Set(['inbox', ...queries.flatMap(({ meta }) => meta?.topic ?? [])])].join();
  const { versions } = await get<VersionsReply>(withQuery(`/v1/projects/${project}/versions`, { of }));
  for (const query of queries) {
    const version = versions[query.meta?.topic ?? ''] ?? '';
    const isBehind =
      (query.meta?.topic !== undefined && readAt.get(query) !== version) ||
      (query.state.error as Refusal | null)?.isPassing;
    // A read that is under way may have started too early, and is followed by another.
    if (!isBehind || query.state.fetchStatus !== 'idle') continue;
    readAt.set(query, version);
    void query.fetch().catch(() => undefined);
  }
  return null;
}

/** Gives the reason while the service is away. */
export function useLive(project: string): Refusal | undefined {
  const { error } = useQuery({
    queryKey: [LIVE_KEY, project],
    queryFn: () => look(project),
    // By the clock, so that all tabs ask together and the service looks once for them.
    refetchInterval: () => LOOK_MS - (Date.now() % LOOK_MS),
    refetchOnWindowFocus: 'always',
  });
  return error?.isPassing ? error : undefined;
}

/** After one's own command, there is no need to wait for the next look. */
export function readAgain(): void {
  void queryClient.invalidateQueries({ predicate: ({ meta }) => meta?.topic !== undefined });
}
