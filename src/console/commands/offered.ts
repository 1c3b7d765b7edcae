import { withQuery } from '../api/http';
import { useRead } from '../api/reading';
import type { Offered, Topic } from '../api/types';

const NONE: string[] = [];

/** The commands that the service says this person may give the record now. */
export function useOffered(
  record: string | undefined,
  when: { topic: Topic } | { stamp: unknown },
  stage?: string,
): string[] {
  return useRead<Offered>(record && withQuery(`${record}/commands`, { stage }), when).data?.commands ?? NONE;
}
