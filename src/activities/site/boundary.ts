/** What an agent is given, and what it may touch. Both are lists of what is allowed. */
import path from 'node:path';
import { gitAccess } from '../../adapters/git/access';
import type { Login, Variables } from '../../adapters/runners/runner';
import type { Confinement } from '../../adapters/sandbox/confinement';
import type { Agent } from '../../domain/run/agent';
import { mayCommit } from '../../domain/run/boundary';
import type { Order, Worktree } from '../../domain/run/order.schema';
import type { Premises } from './premises';
import type { Site } from './site';

const HARMLESS = [
  'PATH',
  'LANG',
  'LC_ALL',
  'LC_CTYPE',
  'TZ',
  'USER',
  'LOGNAME',
  'SHELL',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'NODE_EXTRA_CA_CERTS',
];
const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', 'http_proxy', 'https_proxy', 'no_proxy'];

const pick = (variables: Variables, names: string[]): Variables =>
  Object.fromEntries(names.flatMap((name) => (variables[name] === undefined ? [] : [[name, variables[name]]])));

/** A sandbox's proxy runs in the keeper, and goes on through the worker's own. */
export const keeperVariables = ({ variables }: Site, { notes }: Premises): Variables => ({
  ...pick(variables, ['PATH', 'TMPDIR', ...PROXIES]),
  HOME: notes,
});

export function agentVariables(
  { variables, sandbox }: Site,
  agent: Pick<Agent, 'env'>,
  premises: Premises,
  place: Order['place'],
): Variables {
  const proxies = sandbox ? {} : pick(variables, PROXIES);
  const direct = [proxies.NO_PROXY ?? proxies.no_proxy ?? [], 'localhost,127.0.0.1,::1'].flat().join(',');
  return {
    ...pick(variables, [...HARMLESS, ...agent.env]),
    ...(Object.keys(proxies).length > 0 && { ...proxies, NO_PROXY: direct, no_proxy: direct }),
    HOME: premises.home,
    TMPDIR: premises.temporary,
    // The data folder is often inside the user's own checkout, which git would otherwise find.
    GIT_CEILING_DIRECTORIES: path.dirname(premises.folderOf(place)),
  };
}

export const hostsOf = (agent: Agent, login: Login): string[] => [...new Set([...login.hosts, ...agent.network])];

export function confinementOf(
  site: Site,
  agent: Agent,
  login: Login,
  premises: Premises,
  place: Order['place'],
): Confinement | undefined {
  const { home, temporary, output, controlFile } = premises;
  const git =
    typeof place === 'string' ? { readable: [], writable: [], readOnly: [] } : gitAccess(place, mayCommit(agent));
  return (
    site.sandbox && {
      ...site.sandbox,
      readable: [path.dirname(controlFile), ...git.readable],
      writable: [premises.folderOf(place), home, temporary, output, ...login.paths, ...git.writable],
      readOnly: git.readOnly,
      hosts: [new URL(site.apiUrl).host, ...hostsOf(agent, login)],
      temporary,
    }
  );
}

/** For a project's set-up and checks, which fetch packages from anywhere. */
export function confinementOfLines(
  site: Site,
  { home, temporary }: Premises,
  worktree: Worktree,
): Confinement | undefined {
  const git = gitAccess(worktree, false);
  return (
    site.sandbox && {
      ...site.sandbox,
      ...git,
      writable: [worktree.path, home, temporary],
      hosts: [],
      isOpen: true,
      temporary,
    }
  );
}
