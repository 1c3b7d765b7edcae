/** Each export is a workflow type. */
import { CancellationScope, condition } from '@temporalio/workflow';
import type { Demand } from '../domain/demand/demand';
import { demandRules } from '../domain/demand/rules';
import type { Stage } from '../domain/demand/stages';
import { traceabilityMap } from '../domain/demand/views';
import { inboxPage, inboxRules, type Inbox } from '../domain/inbox/rules';
import type { Issue } from '../domain/issue/issue';
import { issueRules } from '../domain/issue/rules';
import { quotaRules, type Quota } from '../domain/quota/rules';
import { answer } from './shell/doors';
import { Entity, type Carried } from './shell/entity';
import { live } from './shell/live';

export function demand(carried: Carried<Demand>): Promise<never> {
  const entity = new Entity('demand', demandRules, carried);
  answer('revisions', (stage: Stage) => entity.state?.stages[stage].revisions);
  answer('traceability', () => entity.state && traceabilityMap(entity.state));
  return live(entity);
}

export function issue(carried: Carried<Issue>): Promise<never> {
  return live(new Entity('issue', issueRules, carried));
}

/** All that waits on a person in one project. Demands and issues report to it, so reading it asks none of them. */
export function inbox(carried: Carried<Inbox>): Promise<never> {
  const entity = new Entity('inbox', inboxRules, carried);
  answer('page', (limit: number, cursor?: string) => inboxPage(entity.state ?? [], limit, cursor));
  return live(entity);
}

/** One agent's rate limits, over all projects and API processes. */
export function quota(carried: Carried<Quota>): Promise<never> {
  return live(new Entity('quota', quotaRules, carried));
}

/** Its memo says which secret, blob store and task queue belong to this namespace. Its query shows that a worker lives. */
export function installation(): Promise<void> {
  answer('ready', () => true);
  return CancellationScope.nonCancellable(() => condition(() => false));
}
