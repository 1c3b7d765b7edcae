import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { boardTarget, inboxTarget, repositoryTarget } from '../adapters/temporal/workflows';
import { Batcher } from '../api/batcher';
import { createApp } from '../api/http/app';
import { Pacer } from '../api/pacer';
import { Presence } from '../api/presence';
import { INVITE_MS, Sessions } from '../api/sessions';
import { Tokens } from '../api/tokens';
import { Versions } from '../api/versions';
import { after } from '../domain/time';
import { spreadPolicy } from './configure';
import { findSilence } from './installation';
import type { Parts } from './parts';
import { close, listen } from './ports';
import { eventually } from './temporal';

export async function startApi(
  { environment, settings, secrets, masking, blobs, reader, cluster, workflows, log }: Parts,
  temporalUi: string | undefined,
): Promise<() => Promise<void>> {
  const { policies } = settings;
  for (const [project, policy] of policies) {
    const targets = [inboxTarget, boardTarget, ...(policy.delivery ? [repositoryTarget] : [])];
    await Promise.all(targets.map((targetOf) => workflows.start(targetOf(project), policy)));
  }

  // Requests are served meanwhile, as each brings the policy with it.
  let configured = false;
  async function configure(): Promise<void> {
    for (const [project, policy] of policies) await spreadPolicy(workflows, blobs, project, policy);
    configured = true;
  }
  void eventually(configure, Infinity, (error) =>
    log.warn({ err: error }, 'The settings have not reached every workflow'),
  );

  const tokens = new Tokens(blobs, workflows, secrets.secret, secrets.adminToken);
  const sessions = new Sessions(blobs, tokens, secrets.secret, environment.publicUrl);
  const app = createApp(
    {
      workflows,
      blobs,
      policies,
      masking,
      agentNames: [...settings.agents.keys()],
      webhookSecrets: new Map(
        [...settings.repositories].map(([project, { webhook_secret_env = '' }]) => [
          project,
          process.env[webhook_secret_env],
        ]),
      ),
      reader,
      pacer: new Pacer(workflows),
      batcher: new Batcher(workflows, log),
      presence: new Presence(workflows),
      tokens,
      sessions,
      versions: new Versions(workflows),
      workflowsUrl: temporalUi && `${temporalUi}/namespaces/${encodeURIComponent(cluster.namespace)}/workflows`,
      publicUrl: environment.publicUrl,
      unreadiness: async () =>
        (await findSilence(workflows)) ??
        (configured ? undefined : 'edited settings are on their way to running workflows'),
    },
    log,
  );
  const server = http.createServer(app);
  await listen(server, environment.host, environment.port, 'SLUICE_PORT');
  // Only a person who is watching gets it, and no log.
  if (process.stdout.isTTY && secrets.adminToken !== undefined) {
    const link = sessions.linkFor(
      await tokens.grantOf(secrets.adminToken),
      randomUUID(),
      after(new Date().toISOString(), INVITE_MS),
    );
    process.stdout.write(`\nThis link signs you in to the console as admin, once:\n${link}\n\n`);
  }
  return async () => {
    // A connection that was busy is kept alive after its answer, and would hold the server open.
    const sweep = setInterval(() => server.closeIdleConnections(), 50);
    await close(server);
    clearInterval(sweep);
  };
}
