import { Masking } from '../adapters/masking';
import { runners } from '../adapters/runners';
import { AWS_SECRETS } from './environment';
import type { Secrets } from './secrets';
import type { LoadedSettings } from './settings/load';
import { secretsOf } from './settings/webhooks';

/** Every secret that this process knows of. */
export function maskingOf(
  { secret, adminToken }: Secrets,
  { agents, secretVariables, webhooks }: LoadedSettings,
): Masking {
  const logins = [...agents.values()].map((agent) => runners[agent.runner].login(agent, process.env));
  return new Masking([
    secret,
    adminToken,
    ...['TEMPORAL_API_KEY', 'SLUICE_METRICS_TOKEN', ...AWS_SECRETS, ...secretVariables].map(
      (name) => process.env[name],
    ),
    ...webhooks.flatMap(secretsOf),
    ...logins.flatMap((login) => ('secrets' in login ? login.secrets : [])),
  ]);
}
