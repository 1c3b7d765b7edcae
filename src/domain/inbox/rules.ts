import { SYSTEM } from '../actor';
import { accept, checkRole } from '../decision';
import type { Rules } from '../rules';
import { firstIndex } from '../sorted';
import type { InboxCommand, Wait } from './commands.schema';

interface Entry {
  source: string;
  wait: Wait;
}

/** All that waits on a person in one project, oldest first. */
export type Inbox = Entry[];

interface Reported {
  reports: InboxCommand['reports'];
}

const position = ({ wait }: Entry): string =>
  [wait.since, wait.subject_kind, wait.subject, wait.kind, wait.question ?? []].flat().join(' ');

/** The index of the first entry that comes after `cursor`. */
const indexAfter = (inbox: Inbox, cursor: string): number => firstIndex(inbox, (entry) => position(entry) > cursor);

export const inboxRules: Rules<Inbox, InboxCommand, Reported> = {
  decide: (_inbox, { actor, reports }) => checkRole(SYSTEM, actor, 'report to the inbox') ?? accept({ reports }),

  evolve(inbox, { reports }) {
    const sources = new Set(reports.map(({ source }) => source));
    const next = (inbox ?? []).filter(({ source }) => !sources.has(source));
    for (const entry of reports.flatMap(({ source, waits }) => waits.map((wait) => ({ source, wait })))) {
      next.splice(indexAfter(next, position(entry)), 0, entry);
    }
    return next;
  },
};

export interface InboxPage {
  items: Wait[];
  next_cursor?: string;
}

/** A cursor is a position, not an offset, so answering one item does not make the next page skip another. */
export function inboxPage(inbox: Inbox, limit: number, cursor = ''): InboxPage {
  const start = indexAfter(inbox, cursor);
  const entries = inbox.slice(start, start + limit);
  const last = start + limit < inbox.length ? entries.at(-1) : undefined;
  return { items: entries.map((entry) => entry.wait), next_cursor: last && position(last) };
}
