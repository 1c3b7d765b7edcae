/** An issue on its way through a repository, and the repository itself. */
import type { IssueLogEntry, IssueRecord } from '../../domain/issue/record.schema';
import type { Options } from '../options';
import { onTerminal, paint } from '../output';
import { columns, facts, linesOf, section, toned, when } from './layout';
import { DOCTOR, nextSection } from './next';

export type Step = NonNullable<NonNullable<IssueRecord['delivery']>['step']>;

export interface RepositoryRecord {
  project: string;
  merge_queue: string[];
  open_pull_requests: number;
  polled_at?: string;
  trouble?: { detail: string; since: string };
}

const DOINGS: Record<Step, string> = {
  prepare: 'Making the worktree ready',
  build: 'Building',
  push: 'Committing and pushing',
  check: 'Running the checks',
  open_pr: 'Opening the pull request',
  review: 'Reviewing',
  merge: 'Merging',
  clean_up: 'Cleaning up',
};

/** That of `in_progress`. Lines that are printed at different times can only align by fixed widths. */
const WORD_WIDTH = 11;
const LAST_LINES = 15;

/** What Sluice is doing, if anything. */
export function doingOf({ delivery: { step, round } = {} }: IssueRecord): string | undefined {
  return step && `${DOINGS[step]}${step === 'build' && round !== undefined ? `, round ${round}` : ''}`;
}

export const roadLines = (issue: IssueRecord): string[] =>
  facts({
    step: issue.delivery?.step && `${issue.delivery.step}: ${doingOf(issue)}`,
    round: issue.delivery?.round,
    'merge ordered by': issue.delivery?.merge_ordered_by,
    'held up': issue.delivery?.held_up,
    'forge issue': issue.forge?.url,
    'forge behind': issue.mirror_behind && `since ${when(issue.mirror_behind.since)}: ${issue.mirror_behind.detail}`,
  });

/** What has become of an issue since the last look. */
export interface News {
  issue: IssueRecord;
  entries: IssueLogEntry[];
  /** Each only where it is new. */
  doing?: string;
  held_up?: string;
  run?: string;
}

/** A terminal gets the end of a check's output under its line, and a pipe all of it in the last cell. */
function newsLine(lead: string[], word: string, shown: string, text: string): string[] {
  if (!onTerminal()) return columns([[...lead, word, text]]);
  const [first, ...rest] = text.split('\n').filter((line) => line.trim() !== '');
  const end = rest.length > LAST_LINES ? ['…', ...rest.slice(-LAST_LINES)] : rest;
  const gap = ' '.repeat(Math.max(WORD_WIDTH - word.length, 0));
  return [[...lead, shown + gap, first].join('  '), ...end.map((line) => paint('dim', `    │ ${line}`))];
}

export function newsLines({ issue, entries, doing, held_up, run }: News, lead: string[] = []): string[] {
  const step = issue.delivery?.step ?? '';
  return [
    ...entries.flatMap(({ to, reason }) => newsLine(lead, to, toned(to), reason)),
    ...(doing === undefined ? [] : newsLine(lead, step, paint('dim', step), doing)),
    ...(run === undefined ? [] : newsLine(lead, 'run', paint('dim', 'run'), run)),
    ...(held_up === undefined ? [] : newsLine(lead, 'held_up', paint('yellow', 'held_up'), held_up)),
  ];
}

export function repositoryView(repository: RepositoryRecord, options: Options): string[] {
  const { project, merge_queue, open_pull_requests, polled_at, trouble } = repository;
  const [first] = merge_queue;
  return [
    paint('bold', `The repository of ${project}`),
    ...facts({
      status: trouble ? `${toned('error')}, since ${when(trouble.since)}` : polled_at && toned('ok'),
      'last read': polled_at === undefined ? 'not yet' : when(polled_at),
      'not merged': open_pull_requests,
      'merge queue': merge_queue.join(', ') || 'empty',
    }),
    ...section('Fault', linesOf(trouble?.detail)),
    ...nextSection([...(trouble ? [DOCTOR] : []), ...(first === undefined ? [] : [`issue watch ${first}`])], options),
  ];
}
