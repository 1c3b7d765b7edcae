import { mkdir } from 'node:fs/promises';
import { Checkout } from './checkout';
import type { Clone } from './clone';
import { CannotCheckOut } from './errors';
import { GitDir } from './git-dir';

/**
 * Makes a new or empty folder what `git clone --recurse-submodules` and a checkout of the commit would. It borrows the objects
 * in `checkoutAccess`. Gives the cause where the commit itself cannot be checked out, and throws on any other fault.
 */
export async function freshCheckout(clone: Clone, commit: string, folder: string): Promise<string | undefined> {
  if (!clone.isFetched || !(await clone.has(commit))) {
    await clone.fetch();
    if (!(await clone.has(commit))) return `The repository has no commit ${commit}.`;
  }
  await mkdir(folder, { recursive: true });
  const gitDir = new GitDir(folder);
  const base = await gitDir.create(clone, folder);
  await gitDir.setHead(base?.commit === commit ? base : { ref: 'HEAD', commit });
  const checkout = new Checkout(clone, { source: clone, folder, gitDir });
  try {
    await checkout.writeFiles(commit);
    await checkout.writeSubmodules(commit);
    return undefined;
  } catch (error) {
    if (error instanceof CannotCheckOut) return error.message;
    throw error;
  }
}
