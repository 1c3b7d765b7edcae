import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Files } from './story/shop';

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
    await writeFile(path.join(folder, name), text);
  }
}
