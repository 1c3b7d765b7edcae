import { QueryCache, QueryClient } from '@tanstack/react-query';
import { Refusal } from './http';
import type { Caller, Topic } from './types';

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: Refusal;
    /** A query is read again when its topic's version changes. */
    queryMeta: { topic?: Topic };
  }
}

/** Holds the caller, or the refusal that has ended a sign-in. */
export const SIGN_IN_KEY = ['sign-in'];

export const callerName = (): string | undefined => queryClient.getQueryData<Caller>(SIGN_IN_KEY)?.name;

export function noticeSignOut(error: unknown): void {
  if (error instanceof Refusal && error.problem.code === 'unauthenticated')
    queryClient.setQueryData(SIGN_IN_KEY, { ended: error.message });
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  defaultOptions: {
    // `useLive` decides when to read again. A service on this machine is there with no network.
    queries: { retry: false, staleTime: Infinity, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});
