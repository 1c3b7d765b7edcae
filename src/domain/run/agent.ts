export const RUNNERS = ['claude', 'codex', 'command'] as const;
export type RunnerName = (typeof RUNNERS)[number];

export const RUN_ROLES = ['planner', 'builder', 'reviewer'] as const;
export type RunRole = (typeof RUN_ROLES)[number];

/** The numbers that a run is held to. The prompt states them, and the worker enforces them, from this one value. */
export interface Limits {
  timeout_ms: number;
  grace_ms: number;
  silence_ms: number;
  max_tokens: number;
  fresh_budget: boolean;
  rounds: number;
}

/** An agent's settings, with their defaults filled in. */
export interface Agent {
  name: string;
  runner: RunnerName;
  /** The program and its first arguments. For a CLI it is the runner's name by default. */
  command: string[];
  model?: string;
  /** The names of variables to pass on. */
  env: string[];
  /** Replaces Sluice's own definition. */
  definition?: string;
  limits: Limits;
  /** Commands, each as the words that it starts with. */
  withheld: string[];
  granted: string[];
  network: string[];
  /** Further files and folders that it may read, by their full paths. */
  read: string[];
  login: 'env' | 'host';
}

/** What a runner can do. A prompt promises nothing else. */
export interface Traits {
  /** It refuses the withheld commands. Any other runner is only asked not to use them. */
  refusesCommands: boolean;
  hasSubAgents: boolean;
  /** It is given Sluice's MCP tools. */
  hasTools: boolean;
}

/** In mail and in the ledger, whichever person looks. */
export const USER = 'user';
/** In mail, every agent that works on the subject. */
export const EVERYONE = 'all';
