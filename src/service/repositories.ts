import path from 'node:path';
import type { Repository } from '../activities/site/site';
import { forgeFor } from '../adapters/forges';
import { Clone } from '../adapters/git/clone';
import { digest } from '../domain/digest';
import { variable } from './environment';
import type { RepositoryPlace } from './settings/delivery';

/** It reaches nothing until it is asked. Another address gets another clone. */
export function openRepository(project: string, place: RepositoryPlace, dataFolder: string): Repository {
  const { kind, url, token_env, merge_method, env } = place;
  const token = token_env && variable(token_env);
  const clone = new Clone(path.join(dataFolder, 'clones', `${project}-${digest(url).slice(0, 8)}.git`), {
    kind,
    url,
    token,
    merge_method,
  });
  return { clone, forge: forgeFor(clone), env };
}
