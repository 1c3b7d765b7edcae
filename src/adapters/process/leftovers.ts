/** The sandbox library keeps sockets in `TMPDIR`. A folder named by the mark lets them be found when their keeper is dead. */
import { mkdtempSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { killAll } from './descendants';

/** A socket's whole path may have about a hundred bytes. */
const LONGEST_PARENT = 50;

const parent = (): string => (Buffer.byteLength(os.tmpdir()) > LONGEST_PARENT ? '/tmp' : os.tmpdir());

const prefixOf = (mark: number): string => `srt-${mark.toString(36)}-`;

export const newSocketFolder = (mark: number): string => mkdtempSync(path.join(parent(), prefixOf(mark)));

export const removeFolder = (folder: string): Promise<void> =>
  rm(folder, { recursive: true, force: true }).catch(() => undefined);

/** Does what keepers that were killed could not. */
export async function sweep(marks: number[]): Promise<void> {
  await killAll(marks);
  const prefixes = marks.map(prefixOf);
  const names = await readdir(parent()).catch(() => []);
  const left = names.filter((name) => prefixes.some((prefix) => name.startsWith(prefix)));
  await Promise.all(left.map((name) => removeFolder(path.join(parent(), name))));
}
