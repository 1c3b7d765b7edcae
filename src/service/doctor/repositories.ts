/** Reaches each repository as a worker does, through a clone that is thrown away. Nothing is written to any. */
import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Repository } from '../../activities/site/site';
import { ForgeError } from '../../adapters/forges/forge';
import type { Base } from '../../adapters/git/clone';
import { remoteError, remoteVariables } from '../../adapters/git/remote';
import { variable } from '../environment';
import { openRepository } from '../repositories';
import type { RepositoryPlace } from '../settings/delivery';
import type { LoadedSettings } from '../settings/load';
import { examine, failure, ok, warning, type Diagnosis, type Observation } from './diagnosis';
import { faultOfGit, gitVersion } from './git';

export async function examineRepositories({ repositories }: LoadedSettings): Promise<Diagnosis[]> {
  const version = await gitVersion();
  const fault = faultOfGit(version);
  if (fault !== undefined) {
    return [
      {
        subject: 'git',
        ...(repositories.size > 0 ? failure(fault) : warning(`${fault}, before a project gets a repository`)),
      },
    ];
  }
  const diagnoses = await Promise.all(
    Array.from(repositories, async ([project, place]) => [
      ...(await examine(`repository ${project}`, () => checkRepository(project, place))),
      ...checkVariables(project, place).map((observation) => ({ subject: `repository ${project}`, ...observation })),
    ]),
  );
  return [{ subject: 'git', ...ok(`version ${version}`) }, ...diagnoses.flat()];
}

async function checkRepository(project: string, place: RepositoryPlace): Promise<Observation[]> {
  const { url, token_env } = place;
  const token = token_env && (variable(token_env) ?? '');
  if (token === '') return [failure(`${token_env} is not set; give it the token of Sluice's account for ${url}`)];
  if (token !== undefined && !/^[!-~]+$/.test(token)) {
    return [failure(`${token_env} has a space, a line break or another character that no token has; set it again`)];
  }
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'sluice-doctor-'));
  try {
    return await reach(openRepository(project, place, scratch), place);
  } catch (error) {
    const { message } = error as Error;
    const remedy =
      error instanceof ForgeError && error.kind === 'down'
        ? ` Check projects.${project}.repository.url, and that its server is up.`
        : '';
    // A server may repeat what it was sent.
    return [failure((token === undefined ? message : message.replaceAll(token, `[${token_env}]`)) + remedy)];
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function reach(repository: Repository, { kind, url, token_env }: RepositoryPlace): Promise<Observation[]> {
  const login = kind === 'git' ? undefined : await repository.forge.check();
  const base = await repository.clone.fetch();
  const reached = ok(`${url} answers, and its default branch is ${base.branch}`);
  if (kind !== 'git') return [reached, ok(`the token in ${token_env} is that of ${login}, who may write`)];
  return [reached, ...(await checkPush(repository, base))];
}

/** Plain git has no other way to ask. A server's hooks and a folder's permissions show only in a real push. */
async function checkPush({ clone }: Repository, { commit }: Base): Promise<Observation[]> {
  const { url } = clone.remote;
  const args = ['push', '--dry-run', '--no-verify', '--', url, `+${commit}:refs/heads/sluice/doctor`];
  const result = await clone.attempt(args, { env: remoteVariables(clone.remote) });
  if (result.code === 0) return [];
  throw new Error(
    `It can be read, but takes no push. Give the worker's user write access. ${remoteError(url, result).message}`,
  );
}

function checkVariables(project: string, { webhook_secret_env: secret, env }: RepositoryPlace): Observation[] {
  const unset = env
    .filter((name) => !variable(name))
    .map((name) =>
      warning(`${name} is not set; set it for the worker, or take it out of projects.${project}.execution.env`),
    );
  if (secret === undefined) return unset;
  if (variable(secret)) return [ok(`the webhook's secret is in ${secret}`), ...unset];
  return [
    warning(
      `${secret} is not set, so webhooks are refused and only the poll works; give it the secret that the forge signs with`,
    ),
    ...unset,
  ];
}
