import { SYSTEM } from '../actor';
import { accept, checkRole } from '../decision';
import type { Rules } from '../rules';
import type { InboxCommand, Wait } from './commands.schema';

interface Entry {
  source: string;
  wait: Wait;
}

/** All that waits on a person in one project, oldest first. */
export type Inbox = Entry[];

interface Reported {
  source: string;
  waits: Wait[];
}

const position = ({ wait }: Entry): string => `${wait.since} ${wait.subject_kind} ${wait.subject} ${wait.kind}`;

/** The index of the first entry that comes after `cursor`. */
function indexAfter(inbox: Inbox, cursor: string): number {
  let [low, high] = [0, inbox.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const entry = inbox[middle];
    if (entry && position(entry) <= cursor) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const inboxRules: Rules<Inbox, InboxCommand, Reported> = {
  decide: (_inbox, { actor, source, waits }) =>
    checkRole(SYSTEM, actor, 'report to the inbox') ?? accept({ source, waits }),

  evolve(inbox, { source, waits }) {
    const next = (inbox ?? []).filter((entry) => entry.source !== source);
    for (const wait of waits) {
      const entry = { source, wait };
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
