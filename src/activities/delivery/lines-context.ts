import { Context } from '@temporalio/activity';
import { Environment } from '../environment/environment';
import type { LinesContext } from '../environment/shell-lines';
import type { Scene } from './scene';

/** A chore's lines end when it is called off, or its worker loses touch with Temporal. */
export function linesContextOf({ site, repository, premises, lease, issue, job, delivery }: Scene): LinesContext {
  const { cancellationSignal } = Context.current();
  return {
    environment: new Environment(site, repository.environment),
    masking: site.masking,
    issue: issue.id,
    mark: premises.markOf(job),
    scratch: premises.notes,
    timeoutMs: delivery.timeout_ms,
    leaseUntil: () => lease.until,
    isCut: () => cancellationSignal.aborted || lease.isRevoked,
  };
}
