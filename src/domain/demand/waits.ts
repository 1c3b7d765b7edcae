import type { Wait } from '../inbox/commands.schema';
import type { Demand, PlannedIssue } from './demand';
import { isAssignable } from './execution';
import { statusOf } from './moves';
import { issuesByTask, mergedTasks, pendingWork } from './progress';

type Ask = Pick<Wait, 'kind' | 'detail'>;

/** What the demand itself needs from a person, if anything. */
export function askOf(demand: Demand): Ask | undefined {
  const { cursor, stages } = demand;
  switch (statusOf(demand)) {
    case 'awaiting_approval':
      return {
        kind: 'approval',
        detail: `Approve or reject the ${cursor}, revision ${stages[cursor].revisions.length}.`,
      };
    case 'manual':
      return { kind: 'document', detail: `Supply the ${cursor} document.` };
    case 'error':
      return { kind: 'error', detail: `The ${cursor} could not be written. Retry, or supply the document.` };
    case 'paused':
      return { kind: 'paused', detail: 'The demand is paused. Resume or cancel it.' };
    case 'ready_for_exec':
      return { kind: 'execution', detail: 'The plan is approved. A maintainer can execute it.' };
    default:
      return undefined;
  }
}

export function demandWaits(demand: Demand): Wait[] {
  const { id, title, status_at, reminded_at } = demand;
  const ask = askOf(demand);
  const own: Wait[] = ask
    ? [{ ...ask, subject: id, subject_kind: 'demand', title, since: status_at, reminded_at }]
    : [];
  return demand.phase === 'executing' ? [...own, ...strandedIssues(demand)] : own;
}

/** Issues that the demand will never assign by itself. */
function strandedIssues(demand: Demand): Wait[] {
  const issues = issuesByTask(demand);
  const merged = mergedTasks(demand);
  const isDropped = (task: string): boolean => !merged.has(task) && issues.get(task)?.state === 'closed';
  const about = ({ id, title }: PlannedIssue) => ({ subject: id, subject_kind: 'issue', title }) as const;

  return pendingWork(demand).flatMap(({ task, issue }): Wait[] => {
    if (issue.state === 'open' && !isAssignable(issue)) {
      const detail = 'The issue went back to open, and its demand waits for it. Assign it again, or close it.';
      return [{ kind: 'unassigned', ...about(issue), detail, since: issue.state_at }];
    }
    const droppedTask = isAssignable(issue) ? task.waits_for.find(isDropped) : undefined;
    const dropped = droppedTask === undefined ? undefined : issues.get(droppedTask);
    if (!dropped) return [];
    const detail =
      `It depends on ${dropped.task} (issue ${dropped.id}), which was closed unmerged. ` +
      'Assign it anyway, close it, or reopen the other.';
    return [{ kind: 'dependency_closed', ...about(issue), detail, since: dropped.state_at }];
  });
}
