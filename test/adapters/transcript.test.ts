import { rmSync } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { FolderStore } from '../../src/adapters/blobs/folder';
import { transcriptFrom, TranscriptWriter } from '../../src/adapters/blobs/transcript';
import { newFolder } from '../support/processes';
import { waitFor } from '../support/wait';

const folder = newFolder();
const blobs = new FolderStore(folder);
afterAll(() => rmSync(folder, { recursive: true }));

const runOf = (id) => ({ project: 'shop', id });
const read = (id, offset = 0) => buffer(transcriptFrom(blobs, runOf(id), offset));

async function keep(id, shift, ...pieces) {
  const writer = new TranscriptWriter(blobs, runOf(id), shift);
  await Promise.all(pieces.map((piece) => writer.write(piece)));
  await writer.flush();
}

test('an offset counts bytes, across chunks and shifts', async () => {
  await keep('offsets', 2, 'Olá, ', '🌊\n');
  await keep('offsets', 9);
  await keep('offsets', 10, '日本語');
  const whole = Buffer.from('Olá, 🌊\n日本語');
  for (let offset = 0; offset <= whole.length + 1; offset++) {
    expect(await read('offsets', offset)).toEqual(whole.subarray(offset));
  }
});

test('a flood is kept in bounded chunks that each end with a whole character', async () => {
  const text = `a${'🌊é'.repeat(500_000)}`;
  await keep('flood', 1, text.slice(0, 4), text.slice(4));
  const chunks = await Readable.from(transcriptFrom(blobs, runOf('flood'), 0)).toArray();
  expect(chunks.map(({ length }) => length <= 2 ** 20)).toEqual([true, true, true]);
  expect(chunks.map(String).join('') === text).toBe(true);
});

test('what is written can be read soon, with no flush', async () => {
  const writer = new TranscriptWriter(blobs, runOf('live'), 1);
  expect(await read('live')).toHaveLength(0);
  for (const [piece, sofar] of [
    ['One', 'One'],
    [' two', 'One two'],
  ]) {
    await writer.write(piece);
    await waitFor(async () => String(await read('live')) === sofar);
  }
});

test('once a chunk could not be stored, nothing more is taken, so there is no gap', async () => {
  const put = jest.fn().mockRejectedValueOnce(new Error('The disk is full'));
  const writer = new TranscriptWriter({ put }, runOf('full'), 1);
  await writer.write('One');
  await expect(writer.flush()).rejects.toThrow('disk is full');
  await expect(writer.write('Two')).rejects.toThrow('disk is full');
  expect(put).toHaveBeenCalledTimes(1);
});
