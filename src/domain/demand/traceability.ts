/** From each requirement of the PRD to the tasks, issues and commits that deliver it. */
import type { Demand } from './demand';
import { statusOf } from './moves';
import type { PlanRecord } from './plan.schema';
import { issuesByTask } from './progress';
import type { StageSummary } from './record.schema';
import { byStage, type Stage } from './stages';
import { stageSummary } from './views';

/** What became of one requirement. */
interface Trace {
  tasks: string[];
  issues: string[];
  pull_requests: number[];
  commits: string[];
}

export interface TraceabilityMap {
  orchestration: { name: string; slug: string; state: string };
  artifacts: Record<
    Stage,
    Omit<StageSummary, 'approved_by' | 'approved_at'> & { approval?: { by: string; at: string } }
  >;
  requirements: Record<string, Trace>;
}

function traceOf(demand: Demand, requirement: string): Trace {
  const tasks = new Set(demand.plan.flatMap(({ id, covers }) => (covers.includes(requirement) ? [id] : [])));
  // An issue that was closed unmerged delivers nothing.
  const issues = demand.issues.filter(
    (issue) => tasks.has(issue.task) && (issue.merge_commit || issue.state !== 'closed'),
  );
  return {
    tasks: [...tasks],
    issues: issues.map(({ id }) => id),
    pull_requests: [...new Set(issues.flatMap(({ pr }) => pr ?? []))],
    commits: [...new Set(issues.flatMap(({ merge_commit }) => merge_commit ?? []))],
  };
}

export function traceabilityMap(demand: Demand): TraceabilityMap {
  return {
    orchestration: { name: demand.title, slug: demand.slug, state: statusOf(demand) },
    artifacts: byStage((stage) => {
      const { file, state, revision, sha256 } = stageSummary(demand, stage);
      return { file, state, revision, sha256, approval: demand.stages[stage].approval };
    }),
    requirements: Object.fromEntries(demand.requirements.map((id) => [id, traceOf(demand, id)])),
  };
}

export function planRecord(demand: Demand): PlanRecord {
  const issues = issuesByTask(demand);
  return {
    tasks: demand.plan.map(({ id, title, done, depends_on }) => {
      const { id: issue, state, pr, pr_url, merge_commit } = issues.get(id) ?? {};
      return { id, title, done, depends_on, issue, state, pr, pr_url, merge_commit };
    }),
    requirements: demand.requirements.map((id) => ({ id, ...traceOf(demand, id) })),
  };
}
