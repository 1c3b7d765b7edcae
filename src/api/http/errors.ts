import { rootCause } from '@temporalio/common';
import type express from 'express';
import type { Logger } from 'pino';
import { BlobError } from '../../adapters/blobs/content';
import { isUnanswered } from '../../adapters/temporal/workflows';
import { refuse, type Refused } from '../../domain/decision';
import { secondsBetween } from '../../domain/time';
import { problemOf, RefusalError } from '../problem';
import { tooLarge } from './body';

/** Express marks a request that it could not read with a status. */
function unreadable(error: unknown): Refused | undefined {
  if (!(error instanceof Error && 'status' in error && typeof error.status === 'number') || error.status >= 500) {
    return undefined;
  }
  if (error.status === 413) return tooLarge();
  return refuse(error.status === 415 ? 'unsupported_type' : 'malformed', error.message);
}

function failure(error: unknown): Refused {
  const again = 'try again, a command with the same Idempotency-Key';
  if (isUnanswered(error)) {
    return refuse('unavailable', `Temporal or its worker did not answer; ${again}`);
  }
  if (error instanceof BlobError) return refuse('unavailable', error.message);
  return refuse('internal', `Sluice failed at this request, and its log says why; ${again}`);
}

export function reportErrors(log: Logger): express.ErrorRequestHandler {
  return (error: unknown, request, response, _next) => {
    const refused = error instanceof RefusalError ? error : unreadable(error);
    const problem = problemOf((refused ?? failure(error)).refusal);
    const { method, path } = request;
    if (problem.code === 'internal') log.error({ err: error, method, path }, 'A request failed');
    else if (!refused) log.warn({ cause: rootCause(error), method, path }, 'A request could not be served');
    if (problem.status === 401) response.set('WWW-Authenticate', 'Bearer');
    if (problem.retry_at) {
      response.set('Retry-After', String(Math.max(secondsBetween(new Date().toISOString(), problem.retry_at), 1)));
    }
    response.status(problem.status).type('application/problem+json').json(problem);
  };
}
