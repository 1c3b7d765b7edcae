import { statfs } from 'node:fs/promises';
import type { Logger } from 'pino';

const LOOK_MS = 5000;
const LEAST_BYTES = 1024 * 1024;

/** A server that cannot write does not tell its clients why, so the log does. Gives the way to stop looking. */
export function watchDisk(database: string, log: Logger): () => void {
  let wasFull = false;
  async function look(): Promise<void> {
    const { bavail, bsize } = await statfs(database);
    const isFull = bavail * bsize < LEAST_BYTES;
    if (isFull && !wasFull) log.error(`Temporal cannot write: the disk with ${database} is full; make room on it`);
    wasFull = isFull;
  }
  const timer = setInterval(() => void look().catch(() => undefined), LOOK_MS).unref();
  return () => clearInterval(timer);
}
