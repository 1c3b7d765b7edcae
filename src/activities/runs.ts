/** The start of a run, and its end. */
import { log } from '@temporalio/activity';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { putContent } from '../adapters/blobs/content';
import { RunStore } from '../adapters/blobs/runs';
import { budgetTarget } from '../adapters/temporal/workflows';
import type { Assignment } from '../documents/prompt/facts';
import type { KeepRun } from '../domain/effect';
import type { Policy } from '../domain/policy.schema';
import type { Order } from '../domain/run/order.schema';
import type { Instant } from '../domain/time';
import { reportOf } from '../workflows/protocol';
import { outcomeOf } from './ask';
import { Premises } from './shift/premises';
import type { Site } from './shift/site';

export interface NewRun extends Omit<Order, 'role' | 'limits' | 'assignment'> {
  project: string;
  id: string;
  /** Its place in lists. */
  at: Instant;
  assignment: Assignment;
}

/** Why no run was started. */
export type Hindrance = { over_budget: string } | { error: string };

/** Safe to repeat. */
export async function startRun(
  { blobs, workflows, agents }: Pick<Site, 'blobs' | 'workflows' | 'agents'>,
  { project, id, at, assignment, ...rest }: NewRun,
  policy: Policy,
): Promise<Hindrance | undefined> {
  const agent = agents.get(rest.agent);
  if (!agent)
    return { error: `The worker's settings have no agent ${rest.agent}. Give the API and every worker the same.` };
  const admit = reportOf('admit', { policy });
  const { refusal } = await outcomeOf(workflows, budgetTarget(project), admit, policy);
  if (refusal) return { over_budget: refusal.detail };

  const [sha256] = await Promise.all([
    putContent(blobs, JSON.stringify(assignment)),
    new RunStore(blobs, project).enlist(id, at, rest.subject),
  ]);
  const order: Order = { ...rest, role: assignment.role, limits: agent.limits, assignment: sha256 };
  await workflows.signal({ kind: 'run', project, id }, reportOf('start', order), policy).catch((error: unknown) => {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  });
  return undefined;
}

export async function keepRun({ blobs, dataFolder }: Site, { record, folder }: KeepRun): Promise<void> {
  await new RunStore(blobs, record.project).keep(record);
  const premises = new Premises(dataFolder, record);
  await premises
    .remove(folder)
    .catch((error: Error) => void log.warn(`${premises.root} could not be removed: ${error.message}`));
}
