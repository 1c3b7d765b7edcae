import { randomUUID } from 'node:crypto';
import type { Registry } from 'prom-client';
import { boardTarget, inboxTarget, repositoryTarget } from '../adapters/temporal/targets';
import { Batcher } from '../api/batcher';
import { createApp } from '../api/http/app';
import { serverFor } from '../api/http/server';
import { Pacer } from '../api/pacer';
import { Presence } from '../api/presence';
import { INVITE_MS, Sessions } from '../api/sessions';
import { Tokens } from '../api/tokens';
import { Versions } from '../api/versions';
import { after } from '../domain/time';
import { introduceWebhooks, spreadPolicy } from './configure';
import { variable } from './environment';
import { findSilence } from './installation';
import { installationGauges } from './metrics/gauges';
import type { Parts } from './parts';
import { close, listen } from './ports';
import { eventually } from './temporal';

/** Starts each project's own workflows. Gives the function that says whether the settings have reached all others. */
async function openProjects({ settings: { policies }, blobs, workflows, log }: Parts): Promise<() => boolean> {
  for (const [project, policy] of policies) {
    const targets = [inboxTarget, boardTarget, ...(policy.delivery ? [repositoryTarget] : [])];
    await Promise.all(targets.map((targetOf) => workflows.start(targetOf(project), policy)));
    await introduceWebhooks(workflows, blobs, project, policy);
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
  return () => configured;
}

export async function startApi(
  parts: Parts,
  registry: Registry,
  temporalUi: string | undefined,
): Promise<() => Promise<void>> {
  const { environment, settings, secrets, masking, blobs, reader, cluster, workflows, log } = parts;
  const isConfigured = await openProjects(parts);
  const tokens = new Tokens(blobs, workflows, secrets.secret, secrets.adminToken);
  const sessions = new Sessions(blobs, tokens, secrets.secret, environment.publicUrl);
  const app = createApp(
    {
      workflows,
      blobs,
      policies: settings.policies,
      masking,
      agentNames: [...settings.agents.keys()],
      webhookSecrets: new Map(
        [...settings.repositories].map(([project, { webhook_secret_env = '' }]) => [
          project,
          variable(webhook_secret_env),
        ]),
      ),
      rateLimit: { requests: settings.rateLimit.requests, per_ms: settings.rateLimit.per },
      metrics: { registry, token: environment.metricsToken, refresh: installationGauges(parts, registry) },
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
        (isConfigured() ? undefined : 'edited settings are on their way to running workflows'),
    },
    log,
  );
  const server = serverFor(app);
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
