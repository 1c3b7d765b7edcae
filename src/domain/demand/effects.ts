import { boardId } from '../address';
import { tell, type DirectIssues, type Effect, type IssueOrder, type WriteStage } from '../effect';
import type { Demand, DemandEvent } from './demand';
import { statusOf } from './moves';
import { progressOf } from './progress';
import { isPlanning, stagesBefore } from './stages';

/** An effect's orders are sent at once: enough to open a large plan quickly, and few enough for a stock cluster. */
const ORDERS_PER_EFFECT = 125;

export function effects(event: DemandEvent, demand: Demand): Effect[] {
  return [...tellBoard(event, demand), ...work(event, demand)];
}

/** In the lane of the orders and ahead of them, so that the board has an issue's row before it hears from the issue. */
function tellBoard(event: DemandEvent, { project, id, title, phase, execution, issues }: Demand): Effect[] {
  const report = (body: object): Effect[] => [
    tell(boardId(project), 'report_demand', { demand: id, title, opened: [], ...body }, 'issues'),
  ];
  if (event.type === 'executed') {
    const isNew = new Set(event.orders.flatMap((order) => (order.type === 'open' ? [order.issue] : [])));
    return report({
      opened: issues.flatMap((issue) => (isNew.has(issue.id) ? [{ id: issue.id, title: issue.title }] : [])),
    });
  }
  if (!execution) return [];
  if (event.type === 'canceled') return report({ ending: 'canceled' });
  return event.type === 'stage_passed' && phase === 'done' ? report({ ending: 'completed' }) : [];
}

function work(event: DemandEvent, demand: Demand): Effect[] {
  if ('orders' in event) return directIssues(demand, event.orders);
  if (event.type === 'writing_started') return [writeStage(demand)];
  if (event.type !== 'reminded') return [];
  const subject = { kind: 'demand', project: demand.project, id: demand.id, title: demand.title } as const;
  return [{ type: 'remind', lane: 'notices', subject, waiting_in: statusOf(demand), since: demand.status_at }];
}

function directIssues({ project, id, execution }: Demand, orders: IssueOrder[]): DirectIssues[] {
  return Array.from({ length: Math.ceil(orders.length / ORDERS_PER_EFFECT) }, (_, index) => ({
    type: 'direct_issues',
    lane: 'issues',
    demand: { project, id },
    orders: orders.slice(index * ORDERS_PER_EFFECT, (index + 1) * ORDERS_PER_EFFECT),
    instructions: execution?.instructions,
  }));
}

function writeStage(demand: Demand): WriteStage {
  const { project, id, slug, title, description, type, cursor, stages, attempt } = demand;
  return {
    type: 'write_stage',
    lane: 'work',
    job: demand.jobs,
    stage: cursor,
    demand: { project, id, slug, title, description, type },
    documents: Object.fromEntries(stagesBefore(cursor).map((stage) => [stage, stages[stage].accepted])),
    // A closing stage tells what merged, so it starts afresh when more has.
    previous: isPlanning(cursor) ? stages[cursor].accepted : undefined,
    change: stages[cursor].change,
    refused: attempt.refused,
    instructions: attempt.instructions,
    progress: progressOf(demand),
  };
}
