import type { BlobStore } from '../../adapters/blobs/store';
import type { Forge } from '../../adapters/forges/forge';
import type { Clone } from '../../adapters/git/clone';
import type { Masking } from '../../adapters/masking';
import type { Reader } from '../../adapters/reader/reader';
import type { RunClaims } from '../../adapters/run-token';
import type { Variables } from '../../adapters/runners/runner';
import type { Confinement } from '../../adapters/sandbox/confinement';
import type { Workflows } from '../../adapters/temporal/workflows';
import type { Agent } from '../../domain/run/agent';

/** A project's repository, as one worker has it. */
export interface Repository {
  clone: Clone;
  forge: Forge;
  /** The names of the variables for the set-up and the checks. */
  env: string[];
}

/** All that a worker has for running agents and delivering their work. */
export interface Site {
  blobs: BlobStore;
  reader: Reader;
  workflows: Workflows;
  masking: Masking;
  agents: ReadonlyMap<string, Agent>;
  /** The worker's environment. An agent gets only those that are named. */
  variables: Variables;
  /** By project. */
  repositories: ReadonlyMap<string, Repository>;
  dataFolder: string;
  /** The task queue for work on the worktrees in that folder. */
  queue: string;
  /** The API's address, as agents reach it. */
  apiUrl: string;
  /** The `sluice` command, by full paths. */
  sluice: string[];
  /** What no agent may read or reach. Absent with `sandbox: off`. */
  sandbox?: Pick<Confinement, 'hidden' | 'closed'>;
  tokenFor: (claims: RunClaims) => string;
}
