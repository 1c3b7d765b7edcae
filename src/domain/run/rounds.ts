/** What a subject does once every partner of a round has ended. */
import type { Ending, Legacy } from './ending.schema';

export const NO_LEGACY: Legacy = { resume_notes: [], answers: [] };

export type Sequel =
  | { type: 'completed' }
  /** With no setback, it only waited for answers or lost its worker, and the round is the same. */
  | { type: 'again'; round: number; setback?: string }
  /** A person is asked. */
  | { type: 'stuck'; cause: string };

function accountOf({ agent, outcome, reason, detail }: Ending): string {
  const how = outcome === 'failed' ? `failed (${reason})` : `signed ${outcome}`;
  return `The agent ${agent} ${how}${detail ? `: ${detail}` : '.'}`;
}

export function afterRound(round: number, endings: Ending[]): Sequel {
  const hopeless = endings.filter(({ needs_person }) => needs_person);
  if (hopeless.length > 0) return { type: 'stuck', cause: hopeless.map(accountOf).join('\n') };
  if (endings.every(({ outcome }) => outcome === 'completed')) return { type: 'completed' };
  const unfinished = endings.filter(
    ({ outcome, is_lost }) => outcome !== 'completed' && outcome !== 'blocked' && !is_lost,
  );
  if (unfinished.length === 0) return { type: 'again', round };
  const setback = unfinished.map(accountOf).join('\n');
  if (unfinished.every(({ rounds }) => round < rounds)) return { type: 'again', round: round + 1, setback };
  return { type: 'stuck', cause: `The rounds ran out (${round} of ${round}). ${setback}` };
}

export const legacyOf = ({ resume_notes, answers, document }: Ending, setback?: string): Legacy => ({
  setback,
  resume_notes,
  answers,
  draft: document,
});
