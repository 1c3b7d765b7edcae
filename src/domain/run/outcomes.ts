export const RUN_STATUSES = ['running', 'waiting', 'finished'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** The signatures that end an agent's work. */
export const CLOSINGS = ['completed', 'almost_completed', 'interrupted', 'blocked'] as const;
export type Closing = (typeof CLOSINGS)[number];

export const FAILURES = [
  'token_budget',
  'time_budget',
  'silent',
  'head_moved',
  'unsigned',
  'crashed',
  'auth',
  'stopped',
] as const;
export type Failure = (typeof FAILURES)[number];

/** A person's standing order. */
export const STEERINGS = ['hold', 'interrupt', 'compact', 'stop'] as const;
export type Steering = (typeof STEERINGS)[number];

/** Why an agent is started again within its run. */
export type Continuation = 'compacted' | 'usage_limit' | 'worker_lost';
