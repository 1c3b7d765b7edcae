/** What became of a plan's tasks, in words that claim no more than the record holds. */
import type { Brief, TaskProgress } from '../brief';
import { cut } from '../markdown/inline';
import { bullets, inline, paragraphs, table } from '../markdown/write';
import { PHRASES, type Phrases } from './phrases';

/** Keeps a document about 500 tasks under the limit of one. */
const CELL_CHARS = 150;

export interface Account {
  tally: string;
  tasks: string;
  commits: string;
  open: string;
}

const cell = (value?: string): string => (value ? inline(cut(value, CELL_CHARS)) : '—');

export function accountOf({ progress, language }: Brief): Account {
  const say = PHRASES[language];
  const open = progress.filter(({ merged }) => !merged);
  const done = progress.filter(wasAlreadyDone);
  const commits = progress.flatMap(({ task, merged, commit }) =>
    merged && commit ? [`${cell(task)}: ${cell(commit)}`] : [],
  );
  const rows = progress.map((row) => {
    const pr = row.pr === undefined ? '—' : `#${row.pr}`;
    return [
      cell(row.task),
      cell(row.title),
      cell(row.issue),
      resultOf(row, say),
      pr,
      cell(row.branch),
      cell(row.commit),
    ];
  });
  return {
    tally: say.tally(progress.length - open.length - done.length, done.length, open.length),
    tasks: rows.length > 0 ? table(say.recordColumns, rows) : say.nothingExecuted,
    commits: commits.length > 0 ? paragraphs(say.files, bullets(commits)) : say.noCommit,
    open: bullets(open.map((row) => `${cell(row.task)}: ${resultOf(row, say)}`)) || say.nothingOpen,
  };
}

/** It counts as merged, but no work of this demand stands behind it. */
const wasAlreadyDone = ({ merged, issue }: TaskProgress): boolean => merged && issue === undefined;

function resultOf(row: TaskProgress, say: Phrases): string {
  if (wasAlreadyDone(row)) return say.alreadyDone;
  return row.merged ? say.merged : `${say.notMerged} (${cell(row.state)})`;
}
