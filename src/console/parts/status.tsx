/** Five colours, each with one meaning, for the states of every kind of record. */
import type { ReactNode } from 'react';
import { inWords } from './words';

export type Tone = 'idle' | 'busy' | 'warn' | 'good' | 'bad';

// prettier-ignore
const STATES: Record<Exclude<Tone, 'idle'>, string[]> = {
  busy: ['orchestrating', 'executing', 'grooming', 'assigned', 'in_progress', 'running', 'started', 'ready'],
  warn: ['awaiting_approval', 'manual', 'paused', 'ready_for_exec', 'in_review', 'waiting', 'almost_completed', 'interrupted', 'held',
    'stale', 'warning', 'overdue', 'no_movement', 'waiting_too_long', 'to_close', 'partial'],
  good: ['done', 'delivered', 'merged', 'completed', 'approved', 'recorded'],
  bad: ['error', 'blocked', 'failed', 'rejected', 'critical'],
};

const NAMES: Partial<Record<string, string>> = {
  orchestrating: 'Writing',
  manual: 'Needs a document',
  ready_for_exec: 'Ready to execute',
};

export const toneOf = (state: string): Tone =>
  (Object.keys(STATES) as (keyof typeof STATES)[]).find((tone) => STATES[tone].includes(state)) ?? 'idle';

export const stateName = (state: string): string => NAMES[state] ?? inWords(state);

export function Status({ state, tone = toneOf(state) }: { state: string; tone?: Tone }): ReactNode {
  return <span className={`status ${tone}`}>{stateName(state)}</span>;
}
