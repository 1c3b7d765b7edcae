/** The states of a page before it has something to show. */
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Refusal } from '../api/http';
import { RefusalNote } from './refusal';

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

interface Loadable<Data> {
  query: { data?: Data; error: Refusal | null };
  children: (data: Data) => ReactNode;
}

/** What has been read once stays through a failure, and with it whatever is being typed. */
export function Loaded<Data>({ query: { data, error }, children }: Loadable<Data>): ReactNode {
  if (data === undefined && !error) return <Loading />;
  return (
    <>
      <RefusalNote refusal={error} />
      {data !== undefined && children(data)}
    </>
  );
}

export function More({ of }: { of: UseInfiniteQueryResult }): ReactNode {
  return (
    of.hasNextPage && (
      <button className="more" disabled={of.isFetchingNextPage} onClick={() => void of.fetchNextPage()}>
        Show more
      </button>
    )
  );
}
