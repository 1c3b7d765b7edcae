/** An operator's commands go to Temporal and the blob store directly, with the service's own variables. */
import { rootCause } from '@temporalio/common';
import type { BlobStore } from '../adapters/blobs/store';
import { isUnanswered, Workflows } from '../adapters/temporal/workflows';
import { readEnvironment, type Environment } from './environment';
import { checkInstallation } from './installation';
import { openBlobs } from './blobs';
import { readSecrets } from './secrets';
import { SetupError } from './setup-error';
import { checkNamespace, connect, embeddedCluster, usersCluster } from './temporal';

export interface Installation {
  environment: Environment;
  blobs: BlobStore;
  workflows: Workflows;
  secret: string;
}

export async function withInstallation<Result>(work: (installation: Installation) => Promise<Result>): Promise<Result> {
  const environment = readEnvironment();
  const blobs = openBlobs(environment);
  const { secret } = await readSecrets(environment);
  const { temporalAddress, temporalPort, taskQueue } = environment;
  const client = await connect(
    temporalAddress === undefined ? embeddedCluster(`127.0.0.1:${temporalPort}`) : usersCluster(),
    blobs,
  );
  try {
    await checkNamespace(client);
    const workflows = new Workflows(client, taskQueue);
    if (!(await checkInstallation(workflows, blobs, secret))) {
      throw new SetupError(
        `Sluice has never run in the namespace ${client.options.namespace} of this Temporal; check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE`,
      );
    }
    return await work({ environment, blobs, workflows, secret });
  } catch (error) {
    if (!isUnanswered(error)) throw error;
    throw new SetupError(`a call to Temporal failed (${rootCause(error)}); run the command again once it answers`, {
      cause: error,
    });
  } finally {
    await client.connection.close();
  }
}
