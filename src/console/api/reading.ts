/** Routes here are below the project's own: `/demands/3f9a`. */
import { useInfiniteQuery, useQuery, type UseInfiniteQueryResult, type UseQueryResult } from '@tanstack/react-query';
import { LIMITS } from '../../domain/limits';
import { useProject } from '../shell/project';
import { get, withQuery } from './http';
import type { Page, Topic } from './types';

export const useBase = (): string => `/v1/projects/${useProject().name}`;

interface Reading {
  /** Left out for what never changes, or is read on a timer. */
  topic?: Topic;
  everyMs?: number | false;
  /** It is read again when this changes. */
  stamp?: unknown;
}

export function useRead<Reply>(
  route: string | undefined,
  { topic, everyMs, stamp }: Reading = {},
): UseQueryResult<Reply> {
  const path = useBase() + route;
  return useQuery<Reply>({
    queryKey: [path, stamp],
    queryFn: () => get<Reply>(path),
    enabled: route !== undefined,
    meta: { topic },
    refetchInterval: everyMs,
    placeholderData: (earlier, query) => (query?.queryKey[0] === path ? earlier : undefined),
  });
}

const itemsOf = <Item>({ pages }: { pages: Page<Item>[] }): Item[] => pages.flatMap(({ items }) => items);

/** A list that is read as far as it is asked for. Its first page is short, so that it shows soon. */
export function usePages<Item>(
  route: string,
  { topic, everyMs }: Reading,
  [first, later] = [50, 100],
): UseInfiniteQueryResult<Item[]> {
  const path = useBase() + route;
  return useInfiniteQuery({
    queryKey: [path, 'pages'],
    queryFn: ({ pageParam: cursor }) =>
      get<Page<Item>>(withQuery(path, { cursor, limit: cursor === '' ? first : later })),
    initialPageParam: '',
    getNextPageParam: ({ next_cursor }) => next_cursor,
    select: itemsOf<Item>,
    meta: { topic },
    refetchInterval: everyMs,
  });
}

export function useAll<Item>(route: string, topic: Topic): UseQueryResult<Item[]> {
  const path = useBase() + route;
  async function readAll(cursor?: string): Promise<Item[]> {
    const { items, next_cursor } = await get<Page<Item>>(withQuery(path, { cursor, limit: LIMITS.largestPage }));
    return next_cursor === undefined ? items : [...items, ...(await readAll(next_cursor))];
  }
  return useQuery({ queryKey: [path, 'all'], queryFn: () => readAll(), meta: { topic } });
}
