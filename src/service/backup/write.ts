import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import { syncFolder } from '../../adapters/blobs/folder';
import { SetupError } from '../setup-error';
import { count, type Counts, type Entry, type Header } from './format';

/** Gzipped JSON lines. The file gets its name only once it is whole and on the disk, so a failure harms no earlier one. */
export async function writeBackup(
  name: string,
  header: Header,
  entries: AsyncIterable<Entry>,
  signal?: AbortSignal,
): Promise<Counts> {
  function unwritable({ message }: Error): never {
    throw new SetupError(`${name} cannot be written (${message}); make room there, or name another place`);
  }
  const file = await realpath(name).catch(() => name);
  if ((await stat(file).catch(() => undefined))?.isFile() === false)
    throw new SetupError(`${name} is a folder or a device; name a file`);

  const counts: Counts = { workflows: 0, blobs: 0 };
  async function* lines(): AsyncGenerator<string> {
    yield `${JSON.stringify(header)}\n`;
    for await (const entry of entries) {
      count(counts, entry);
      yield `${JSON.stringify(entry)}\n`;
    }
    yield `${JSON.stringify({ end: counts })}\n`;
  }

  const draft = path.join(path.dirname(file), `.sluice-backup-${randomUUID()}`);
  const handle = await open(draft, 'wx', 0o600).catch(unwritable);
  async function store(chunks: AsyncIterable<Buffer>): Promise<void> {
    for await (const chunk of chunks) await handle.appendFile(chunk).catch(unwritable);
  }
  try {
    await pipeline(lines, zlib.createGzip({ level: zlib.constants.Z_BEST_SPEED }), store, { signal });
    await handle.sync().catch(unwritable);
    await rename(draft, file).catch(unwritable);
    await syncFolder(path.dirname(file)).catch(unwritable);
    return counts;
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
}
