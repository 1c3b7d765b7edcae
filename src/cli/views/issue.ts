import type { IssueRecord, IssueSummary, Submission } from '../../domain/issue/record.schema';
import type { Options } from '../options';
import { onTerminal, paint } from '../output';
import { columns, facts, linesOf, oneLine, section, toned, when, type Cell } from './layout';
import { issueSteps, nextSection } from './next';
import { roadLines } from './road';

export const ISSUE_HEADINGS = ['id', 'state', 'delegate', 'labels', 'title'];

export const issueRow = ({ id, state, delegate, labels, title }: IssueSummary): Cell[] => [
  id,
  toned(state),
  delegate ?? '-',
  labels.join(', '),
  title,
];

/** Where the issue stands after a command. */
export function issueOutcome(issue: IssueRecord, options: Options): string[] {
  if (!onTerminal()) return columns([issueRow(issue)]);
  const delegate = issue.delegate === undefined ? '' : `, with ${issue.delegate}`;
  const merge = issue.state === 'in_review' && issue.delivery?.merge_ordered_by ? ', and to be merged' : '';
  return [
    `Issue ${paint('bold', issue.id)}: ${toned(issue.state)}${delegate}${merge}`,
    ...nextSection(issueSteps(issue), options),
  ];
}

const bullets = (texts: string[]): string[] =>
  texts.flatMap((text) => text.split('\n').map((line, at) => `${at === 0 ? '-' : ' '} ${line}`));

const submissionLines = ({ by, commit, pr, pr_url, branch, approved_by }: Submission): string[] =>
  facts({ by, commit, pr, 'pull request': pr_url, branch, 'approved by': approved_by });

export function issueView(issue: IssueRecord, options: Options): string[] {
  const { id, assignee, delegate, demand, submission, evidence } = issue;
  return [
    paint('bold', oneLine(issue.title)),
    ...facts({
      id,
      state: toned(issue.state),
      since: when(issue.state_at),
      labels: issue.labels.join(', '),
      assignee,
      delegate,
      demand,
      'documents of': issue.documents_of,
      filed: `${when(issue.created_at)} by ${issue.creator}`,
    }),
    ...section('Blocked by', bullets(issue.blocked_by)),
    ...section('Prompt', linesOf(issue.prompt)),
    ...section('Requirements', bullets(issue.requirements ?? [])),
    ...section('Acceptance criteria', bullets(issue.acceptance_criteria)),
    ...section('How to verify', bullets(issue.how_to_verify ?? [])),
    ...section('Suggestions', bullets(issue.suggestions ?? [])),
    ...section('Instructions', linesOf(issue.instructions)),
    ...section('Delivery', roadLines(issue)),
    ...section('Submission', submission ? submissionLines(submission) : []),
    ...section(
      'Evidence',
      columns(evidence.map(({ kind, ref, verified_by }) => [kind, `verified by ${verified_by}`, ref])),
    ),
    ...nextSection(issueSteps(issue), options),
  ];
}
