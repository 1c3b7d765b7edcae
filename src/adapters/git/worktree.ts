/** What a run reads from its worktree. Once an agent has been there, git is told the folders that it had before. */
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Worktree } from '../../domain/run/order.schema';
import { git } from './git';

const GUIDANCE_FILES = ['AGENTS.md', 'CLAUDE.md'];

const linesOf = (text: string): string[] => text.trim().split('\n');

async function headOf(git_dir: string): Promise<Worktree['head']> {
  const [commit = '', ref = ''] = linesOf(
    await git('--git-dir', git_dir, 'rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
  );
  return { ref, commit };
}

export async function describeWorktree(folder: string, default_branch: string): Promise<Worktree> {
  const asked = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const [path = '', git_dir = '', common_dir = ''] = linesOf(await git('-C', folder, 'rev-parse', ...asked));
  return { path, git_dir, common_dir, default_branch, head: await headOf(git_dir) };
}

/** Says how HEAD has moved, if it has. */
export async function headMove(
  { git_dir, head: before }: Worktree,
  mayGoForward: boolean,
): Promise<string | undefined> {
  const now = await headOf(git_dir).catch(() => undefined);
  if (!now) return `HEAD was at ${before.commit}, and can no longer be read.`;
  if (now.ref !== before.ref) return `HEAD moved from ${before.ref} to ${now.ref === 'HEAD' ? now.commit : now.ref}.`;
  if (now.commit === before.commit) return undefined;
  const moved = `HEAD moved from ${before.commit} to ${now.commit}`;
  if (!mayGoForward) return `${moved}. Sluice makes the commits, unless the agent is granted git commit.`;
  return git('--git-dir', git_dir, 'merge-base', '--is-ancestor', before.commit, now.commit).then(
    () => undefined,
    () => `${moved}, which does not build on it.`,
  );
}

/**
 * Git moves a branch by a rename, so a sandbox that lets an agent commit opens the branch's whole folder. This makes that
 * folder, which a packed branch lacks, or else says why it must stay shut.
 */
export async function readyBranch({ common_dir, head: { ref } }: Worktree): Promise<string | undefined> {
  if (ref === 'HEAD') return undefined;
  const refs = await git('--git-dir', common_dir, 'for-each-ref', '--count=2', '--format=%(refname)', dirname(ref));
  const neighbor = linesOf(refs).find((other) => other !== ref);
  if (neighbor)
    return `A commit to ${ref} cannot be granted without opening ${neighbor} too. Give the branch a folder of its own.`;
  for (const name of [ref, `logs/${ref}`]) await mkdir(join(common_dir, dirname(name)), { recursive: true });
  return undefined;
}

/** From the default branch, so that one round cannot write the next one's instructions. A link to the other file is passed over. */
export async function guidanceOf({
  git_dir,
  default_branch,
}: Worktree): Promise<{ file: string; text: string } | undefined> {
  const tree = await git(
    '--git-dir',
    git_dir,
    'ls-tree',
    '--full-tree',
    '--end-of-options',
    default_branch,
    ...GUIDANCE_FILES,
  );
  const [, blob, file] = /^100\d+ blob (\w+)\t(.+)$/m.exec(tree) ?? [];
  return blob && file ? { file, text: await git('--git-dir', git_dir, 'cat-file', 'blob', blob) } : undefined;
}
