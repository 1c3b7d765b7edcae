import { existsSync } from 'node:fs';
import path from 'node:path';
import { FolderStore } from '../../adapters/blobs/folder';

/**
 * The server cannot open a database that it was killed in the middle of making. So a new one is marked as unfinished
 * until the server answers, and one with that mark, which holds nothing yet, is thrown away.
 * Gives the way to take the mark off.
 */
export async function prepareDatabase(file: string): Promise<() => Promise<void>> {
  const [folder, name] = [new FolderStore(path.dirname(file)), path.basename(file)];
  const mark = `${name}.unfinished`;
  if (await folder.get(mark)) {
    for (const suffix of ['-wal', '-shm', '-journal', '']) await folder.delete(name + suffix);
  }
  if (!existsSync(file)) await folder.put(mark, 'The first start has not finished.\n');
  return () => folder.delete(mark);
}
