/** Decides which commit of a submodule the builder meant, where its folder and the index may disagree. */
import type { GitDir } from './git-dir';

interface Commits {
  /** The one that the builder was given. Absent for a new submodule. */
  given?: string;
  /** The one in the builder's index or commit. Empty where there is none. */
  staged: string;
  /** The one that the folder is at. */
  head?: string;
}

/** Gives `undefined` where either could be meant. `gitDir` is the submodule's. */
export async function meantCommit({ given, staged, head }: Commits, gitDir?: GitDir): Promise<string | undefined> {
  if (head === undefined || head === staged) return staged;
  if (staged === '') return head;
  // Git logs each move of HEAD, and Sluice's own checkout writes no log.
  const moves = await gitDir?.read('logs/HEAD');
  if (moves === undefined) return staged;
  const hasMovedOn = head !== given && moves.includes(staged);
  return staged === given || hasMovedOn ? head : undefined;
}

export const disagreement = (place: string, { staged, head }: Commits): string =>
  `Submodule ${place}: commit ${staged} is staged or committed, but its folder is at ${head}. Check out the one that you mean there, and run git add on the folder.`;
