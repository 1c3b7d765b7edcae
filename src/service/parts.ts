import type { Logger } from 'pino';
import type { BlobStore } from '../adapters/blobs/store';
import type { Masking } from '../adapters/masking';
import type { Reader } from '../adapters/reader/reader';
import type { Workflows } from '../adapters/temporal/workflows';
import type { Environment } from './environment';
import type { Secrets } from './secrets';
import type { LoadedSettings } from './settings/load';
import type { Cluster } from './temporal';

/** What the API and the worker are both made from. */
export interface Parts {
  environment: Environment;
  settings: LoadedSettings;
  secrets: Secrets;
  masking: Masking;
  blobs: BlobStore;
  reader: Reader;
  cluster: Cluster;
  workflows: Workflows;
  log: Logger;
}
