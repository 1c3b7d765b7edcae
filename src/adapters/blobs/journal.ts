import type { Journal } from '../../workflows/protocol';
import { getText, putContent } from './content';
import type { BlobStore } from './store';

export const putPage = (blobs: BlobStore, entries: object[]): Promise<string> =>
  putContent(blobs, JSON.stringify(entries));

/** A journal's entries, oldest first. A page is read only when the caller gets to it. */
export async function* entriesOf<Entry>(blobs: BlobStore, { pages, tail }: Journal): AsyncGenerator<Entry> {
  for (const { sha256 } of pages) yield* JSON.parse(await getText(blobs, sha256)) as Entry[];
  yield* tail as Entry[];
}
