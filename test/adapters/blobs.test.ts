import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { defaultPayloadConverter } from '@temporalio/common';
import { getContent, putContent } from '../../src/adapters/blobs/content';
import { FolderStore } from '../../src/adapters/blobs/folder';
import { BlobCodec } from '../../src/adapters/temporal/codec';
import { newFolder } from '../support/processes';

let folder, blobs;
beforeEach(() => (blobs = new FolderStore((folder = newFolder()))));
afterEach(() => rmSync(folder, { recursive: true }));

describe('a blob store', () => {
  test('gives back the last bytes put, and nothing for an unknown key', async () => {
    await blobs.put('a/b', 'first');
    await blobs.put('a/b', Buffer.from([0, 255]));
    expect([await blobs.get('a/b'), await blobs.get('a/c')]).toEqual([Buffer.from([0, 255]), undefined]);
  });

  test('has one winner among those who put an absent key', async () => {
    const results = await Promise.all(Array.from({ length: 20 }, (_, n) => blobs.putIfAbsent('keys/k', `writer ${n}`)));
    expect(new Set(results.map(String))).toEqual(new Set([String(await blobs.get('keys/k'))]));
  });

  test('lists the names in a folder', async () => {
    await Promise.all(['a/1', 'a/2', 'b/3'].map((key) => blobs.put(key, key)));
    expect([await blobs.list('a'), await blobs.list('a', '2'), await blobs.list('c')]).toEqual([['1', '2'], ['2'], []]);
  });

  test('deletes a key, also twice', async () => {
    await blobs.put('a/b', 'x');
    await Promise.all(['a/b', 'a/b', 'c/d'].map((key) => blobs.delete(key)));
    expect(await blobs.get('a/b')).toBeUndefined();
  });

  test('does not read a failed look-up as an absent key', async () => {
    await blobs.put('a/b', 'x');
    await expect(blobs.get('a')).rejects.toThrow('EISDIR');
  });
});

test('content that is missing or damaged is named as such', async () => {
  const sha256 = await putContent(blobs, 'whole');
  await blobs.put(`sha256/${sha256}`, 'who');
  await expect(getContent(blobs, sha256)).rejects.toThrow(`${sha256} is damaged`);
  await expect(getContent(blobs, '0'.repeat(64))).rejects.toThrow('is missing');
});

test('the codec leaves a small payload as JSON, compresses a larger one, and stores one that is large even so', async () => {
  const codec = new BlobCodec(blobs);
  const values = [{ small: true }, { larger: 'é'.repeat(2_000_000) }, { large: randomBytes(400_000).toString('hex') }];
  const payloads = values.map((value) => defaultPayloadConverter.toPayload(value));

  const [small, larger, large] = await codec.encode(payloads);

  expect(small).toBe(payloads[0]);
  expect(String(larger.metadata.encoding)).toBe('sluice/gzip.v1');
  expect([String(large.metadata.encoding), large.data.length]).toEqual(['sluice/blob.v1', 64]);
  expect(
    (await codec.decode([small, larger, large])).map((payload) => defaultPayloadConverter.fromPayload(payload)),
  ).toEqual(values);
});
