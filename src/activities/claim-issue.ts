import type { Workflows } from '../adapters/temporal/workflows';
import type { IssueSnapshot } from '../domain/board/commands.schema';
import { refuse } from '../domain/decision';
import { digest } from '../domain/digest';
import type { ClaimIssue } from '../domain/effect';
import { reportOf, type Errand, type Result } from '../workflows/protocol';

const ANSWER_MS = 30_000;

/** Safe to repeat: the claim has the same command id every time, so the issue gives its first verdict again. */
export function claimIssue(workflows: Workflows, { row, issue, actor }: ClaimIssue, { id }: Errand): Promise<Result> {
  const target = { kind: 'issue', ...issue } as const;
  return workflows.within(ANSWER_MS, async () => {
    const outcomes = await workflows.update(target, [
      { name: 'claim', argument: { actor, command_id: digest(id, row) } },
    ]);
    const { refusal } =
      outcomes?.[0] ?? refuse('not_found', `issue ${issue.id}, which task ${row} follows, is not there`);
    const snapshot = await workflows.query<IssueSnapshot>(target, 'snapshot');
    return { report: reportOf('report_claim', { row, issue: snapshot }), answer: { claim: { row, refusal } } };
  });
}
