/** What a worker gives its agents, and what it keeps from them. */
import { createSecretKey, randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Site } from '../activities/site/site';
import { FolderStore } from '../adapters/blobs/folder';
import { signRunToken } from '../adapters/run-token';
import { onLoopback } from '../adapters/sandbox/relay';
import { ownQueue } from '../workflows/protocol';
import { UI_PORT_OFFSET } from './embedded/server';
import type { Environment } from './environment';
import type { Parts } from './parts';
import { openRepository } from './repositories';

/** In the worker's home: where people keep what would let an agent push, publish or reach Temporal. */
// prettier-ignore
const CREDENTIALS = ['.ssh', '.gnupg', '.git-credentials', '.netrc', '.npmrc', '.aws', '.kube', '.docker/config.json',
  '.config/gh', '.config/glab-cli', '.config/tea', '.config/git/credentials', '.config/temporalio',
  '.claude/.credentials.json', '.codex/auth.json'];

/** The variables that name more such files. */
// prettier-ignore
const NAMED_FILES = ['TEMPORAL_CONFIG_FILE', 'TEMPORAL_TLS_CLIENT_KEY_PATH', 'AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE',
  'AWS_WEB_IDENTITY_TOKEN_FILE', 'AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE'];
const WEB_PORTS = ['80', '443'];

function hiddenPaths({ dataFolder, blobs }: Environment): string[] {
  const others = [
    blobs,
    '.env',
    ...CREDENTIALS.map((name) => path.join(os.homedir(), name)),
    ...NAMED_FILES.flatMap((name) => process.env[name] ?? []),
  ];
  return [dataFolder, ...others.filter((file) => existsSync(file)).map((file) => realpathSync(file))];
}

/** On any host, since one server has many names. Only a port that models are served on too is closed by name. */
function closedAddresses({ temporalAddress, temporalPort }: Environment): string[] {
  if (temporalAddress === undefined) return [temporalPort, temporalPort + UI_PORT_OFFSET].map((port) => `*:${port}`);
  const port = /:(\d+)$/.exec(temporalAddress)?.[1] ?? '7233';
  return [WEB_PORTS.includes(port) ? temporalAddress : `*:${port}`];
}

export async function siteOf(
  { environment, settings, secrets, masking, blobs, reader, workflows }: Parts,
  apiUrl: string,
): Promise<Site> {
  const key = createSecretKey(Buffer.from(secrets.secret));
  const hasWork = settings.agents.size + settings.repositories.size > 0;
  // The name is the folder's, so a worker that starts again finds its worktrees. One with no use for the folder makes none.
  const fresh = randomBytes(6).toString('hex');
  const worker = hasWork ? await new FolderStore(environment.dataFolder).putIfAbsent('worker-name', fresh) : fresh;
  // A sandbox mounts folders where they really are.
  const dataFolder = hasWork ? realpathSync(environment.dataFolder) : environment.dataFolder;
  const isSandboxed = settings.sandbox && hasWork;
  const repositories = [...settings.repositories].map(
    ([project, place]) => [project, openRepository(project, place, dataFolder)] as const,
  );
  return {
    blobs,
    reader,
    workflows,
    masking,
    agents: settings.agents,
    variables: process.env,
    repositories: new Map(repositories),
    dataFolder,
    queue: ownQueue(workflows.taskQueue, worker.toString()),
    apiUrl: isSandboxed ? await onLoopback(apiUrl) : apiUrl,
    sluice: [process.execPath, path.join(__dirname, '..', 'cli', 'main.js')],
    sandbox: isSandboxed
      ? { hidden: hiddenPaths({ ...environment, dataFolder }), closed: closedAddresses(environment) }
      : undefined,
    tokenFor: (claims) => signRunToken(claims, key),
  };
}
