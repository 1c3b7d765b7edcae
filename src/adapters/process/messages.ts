/** What passes between a worker and a keeper. */
import type { Confinement } from '../sandbox/confinement';

export interface Job {
  command: string[];
  folder: string;
  variables: Record<string, string | undefined>;
  mark: number;
  sandbox?: Confinement;
}

export type ToKeeper =
  | { type: 'start'; job: Job }
  /** The time, in milliseconds since 1970, at which the program is killed unless a later one comes. */
  | { type: 'lease'; until: number }
  | { type: 'kill' };

/** The keeper's one message, sent when nothing that the program started is left. */
export type Farewell =
  | { type: 'exited'; code: number | null; signal: string | null }
  | { type: 'killed' }
  /** The lease ran out, or the worker or the keeper went away. */
  | { type: 'lapsed' }
  | { type: 'not_started' | 'no_sandbox'; detail: string };

export const howItExited = ({ code, signal }: Extract<Farewell, { type: 'exited' }>): string =>
  signal ? `was ended by ${signal}` : `exited with code ${code}`;
