import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';

/** Git holds a lock on a ref or an index for moments. */
const STALE_MS = 10_000;

/** Removes the locks that a killed git has left, on which every later one would fail. */
export async function breakStaleLocks(gitDir: string): Promise<void> {
  const below = (folder: string): Promise<string[]> =>
    readdir(path.join(gitDir, folder), { recursive: folder !== '' }).then(
      (names) => names.map((name) => path.join(gitDir, folder, name)),
      () => [],
    );
  const files = (await Promise.all(['', 'refs', 'sluice', 'submodules'].map(below))).flat();
  for (const file of files.filter((name) => name.endsWith('.lock'))) {
    const lock = await stat(file).catch(() => undefined);
    if (lock?.isFile() && Date.now() - lock.mtimeMs > STALE_MS) await rm(file, { force: true });
  }
}
