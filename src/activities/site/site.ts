import type { BlobStore } from '../../adapters/blobs/store';
import type { Forge } from '../../adapters/forges/forge';
import type { Clone } from '../../adapters/git/clone';
import type { Masking } from '../../adapters/masking';
import type { Reader } from '../../adapters/reader/reader';
import type { RunClaims } from '../../adapters/run-token';
import type { Workflows } from '../../adapters/temporal/workflows';
import type { DownloadCache } from '../../adapters/toolchains/download-cache';
import type { Agent } from '../../domain/run/agent';
import type { EnvironmentSettings, Host } from '../environment/environment';

/** A project's repository, as one worker has it. */
export interface Repository {
  clone: Clone;
  forge: Forge;
  environment: EnvironmentSettings;
  cache: DownloadCache;
}

/** All that a worker has for running agents and delivering their work. */
export interface Site extends Host {
  blobs: BlobStore;
  reader: Reader;
  workflows: Workflows;
  masking: Masking;
  agents: ReadonlyMap<string, Agent>;
  /** By project. */
  repositories: ReadonlyMap<string, Repository>;
  dataFolder: string;
  /** The task queue for work on the worktrees in that folder. */
  queue: string;
  /** The API's address, as agents reach it. */
  apiUrl: string;
  /** The `sluice` command, by full paths. */
  sluice: string[];
  tokenFor: (claims: RunClaims) => string;
}
