import type { Problem } from './types';

const PATIENCE_MS = 20_000;

type Told = Pick<Problem, 'code' | 'detail' | 'findings'>;

/** A refusal in the API's words, or the want of any answer. */
export class Refusal extends Error {
  constructor(readonly problem: Told) {
    super(problem.detail);
  }

  /** The same request may well succeed later. */
  get isPassing(): boolean {
    return ['unavailable', 'internal', 'rate_limited'].includes(this.problem.code);
  }
}

const away = (): Refusal =>
  new Refusal({ code: 'unavailable', detail: 'Sluice is not answering. Try again in a moment.' });

export interface Sending {
  method?: string;
  /** A text is sent as Markdown. */
  body?: object | string;
  key?: string;
}

export async function send(path: string, { method = 'GET', body, key }: Sending = {}): Promise<Response> {
  const headers = new Headers({ 'Sluice-Console': '1' });
  if (body !== undefined) headers.set('Content-Type', typeof body === 'string' ? 'text/markdown' : 'application/json');
  if (key !== undefined) headers.set('Idempotency-Key', key);
  const response = await fetch(path, {
    method,
    headers,
    body: typeof body === 'string' ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => undefined);
  if (response?.ok) return response;
  // Anything else is a proxy's page.
  const isProblem = response?.headers.get('Content-Type')?.includes('problem+json');
  throw response && isProblem ? new Refusal((await response.json()) as Problem) : away();
}

export async function get<Reply>(path: string, sending?: Sending): Promise<Reply> {
  const response = await send(path, sending);
  const isJson = response.headers.get('Content-Type')?.includes('json');
  return (isJson ? response.json() : response.text()).catch(() => Promise.reject(away())) as Promise<Reply>;
}

export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, String(value)]],
  );
  return given.length === 0 ? path : `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(given).toString()}`;
}
