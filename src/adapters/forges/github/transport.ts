import type { Octokit } from '@octokit/core' with { 'resolution-mode': 'import' };
import type { ForgeSettings } from '../forge';
import { addressOf, TIMEOUT_MS, type Reply, type Transport } from '../common/client';

/** github.com and Enterprise Cloud have a host for their API, and Enterprise Server a path. */
export function apiOf(url: string): string {
  const { site } = addressOf(url);
  const host = new URL(site).host.replace(/^www\./, '');
  return host === 'github.com' || host.endsWith('.ghe.com') ? `https://api.${host}` : `${site}/api/v3`;
}

/** Octokit with no plug-in, as those would retry. It is loaded with the first request. */
export function transportTo({ url, token }: ForgeSettings): Transport {
  let loading: Promise<Octokit> | undefined;
  const load = async (): Promise<Octokit> =>
    new (await import('@octokit/core')).Octokit({ auth: token, baseUrl: apiOf(url), userAgent: 'sluice' });
  return async (method, path, data) => {
    const octokit = await (loading ??= load());
    const request = { signal: AbortSignal.timeout(TIMEOUT_MS), redirect: 'manual' } as const;
    return octokit
      .request({ method, url: path, data, request, headers: { 'x-github-api-version': '2022-11-28' } })
      .catch((error: Error & { response?: Reply }) => {
        if (!error.response) throw error;
        return error.response;
      });
  };
}
