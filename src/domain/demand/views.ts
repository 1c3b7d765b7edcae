import type { Demand } from './demand';
import { statusOf } from './moves';
import type { DemandRecord, DemandSummary, StageSummary } from './record.schema';
import { byStage, PLANNING_STAGES, STAGE_FILES, type Stage } from './stages';

export function stageSummary(demand: Demand, stage: Stage): StageSummary {
  const { state, revisions, approval } = demand.stages[stage];
  const latest = { revision: revisions.length, sha256: revisions.at(-1) };
  return { state, file: STAGE_FILES[stage], ...latest, approved_by: approval?.by, approved_at: approval?.at };
}

export function demandSummary(demand: Demand): DemandSummary {
  const { id, project, slug, title, type, source, external_ref, cursor, outcome, last_error, usage } = demand;
  return {
    id,
    project,
    slug,
    title,
    type,
    source,
    external_ref,
    status: statusOf(demand),
    cursor,
    outcome,
    last_error,
    stages: byStage((stage) => stageSummary(demand, stage)),
    usage,
    created_by: demand.creator.name,
    created_at: demand.created_at,
    updated_at: demand.updated_at,
  };
}

export function demandRecord(demand: Demand): DemandRecord {
  const summary = demandSummary(demand);
  return {
    ...summary,
    description: demand.description,
    stages: byStage((stage) => ({ ...summary.stages[stage], findings: demand.stages[stage].findings })),
    issues: demand.issues.map(({ id, task, state }) => ({ id, task, state })),
  };
}

/** The hash of each planning document, for whoever builds or reviews one of its issues. */
export const planOf = ({ stages }: Demand): Partial<Record<Stage, string>> =>
  Object.fromEntries(PLANNING_STAGES.map((stage) => [stage, stages[stage].accepted]));
