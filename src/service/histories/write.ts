import { randomUUID } from 'node:crypto';
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { HistoryError } from './run';

/** A file gets its name only once it is whole and on the disk. A pipe or a device is written as it is. */
export async function writeWhole(name: string, text: AsyncIterable<string>, signal: AbortSignal): Promise<void> {
  let fault: unknown;
  async function* watched(): AsyncGenerator<string> {
    try {
      for await (const part of text) yield part;
    } catch (error) {
      fault = error;
      throw error;
    }
  }
  try {
    const found = await stat(name).catch(() => undefined);
    if (found && !found.isFile()) await writeFile(name, watched(), { signal });
    else await replace(found ? await realpath(name) : name, watched(), signal);
  } catch (error) {
    if (error === fault) throw error;
    if (signal.aborted) throw new HistoryError(`interrupted, so ${name} was not written`);
    const [cause] = (error as Error).message.split(', ');
    throw new HistoryError(`${name} cannot be written (${cause}); make room there, or name another file`);
  }
}

async function replace(file: string, text: AsyncIterable<string>, signal: AbortSignal): Promise<void> {
  const draft = path.join(path.dirname(file), `.sluice-history-${randomUUID()}`);
  try {
    await writeFile(draft, text, { flush: true, mode: 0o600, signal });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}
