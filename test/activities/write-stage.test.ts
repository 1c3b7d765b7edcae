import { rmSync } from 'node:fs';
import { writeStage } from '../../src/activities/write-stage';
import { getText } from '../../src/adapters/blobs/content';
import { FolderStore } from '../../src/adapters/blobs/folder';
import { putPage } from '../../src/adapters/blobs/journal';
import { Reader } from '../../src/adapters/reader/reader';
import { mask } from '../../src/service/secrets';
import { newFolder } from '../support/processes';

const folder = newFolder();
const blobs = new FolderStore(folder);
afterAll(() => rmSync(folder, { recursive: true }));

async function writeWith(write, more = {}, comments?) {
  const effect = { job: 3, stage: 'prd', demand: { title: 'Coupons' }, documents: {}, progress: [], ...more };
  const needs = {
    blobs,
    reader: new Reader(),
    planner: { write },
    mask: (text) => mask({ secret: 's3cret', adminToken: 't0ken' }, text),
  };
  return (await writeStage(needs, effect, { id: 'e', policy: { language: 'en' } }, comments)).report;
}

test("a planner's draft is stored and evaluated, whatever it says", async () => {
  const { name, argument } = await writeWith(async () => '# Not much');
  expect([name, argument.job, argument.document.findings[0].severity]).toEqual(['report_document', 3, 'critical']);
  expect(await getText(blobs, argument.document.sha256)).toBe('# Not much');
});

test("a planner's failure is reported with secrets masked", async () => {
  const report = await writeWith(() => Promise.reject(new Error('s3cret and t0ken were refused')));
  expect(report).toMatchObject({
    name: 'report_failure',
    argument: { error: expect.stringContaining('*** and *** were refused') },
  });
});

test('a draft over 1 MiB is a failure that names the limit', async () => {
  expect((await writeWith(async () => 'é'.repeat(600_000))).argument.error).toContain('1 MiB');
});

test('the planner gets the comments on the rejected revision, sealed or not, and no others', async () => {
  const comment = (stage, revision, body) => ({ actor: 'rui', stage, revision, body });
  const sealed = [comment('prd', 1, 'Old'), comment('prd', 2, 'Sealed'), comment('idea', 2, 'Elsewhere')];
  const comments = { pages: [{ sha256: await putPage(blobs, sealed), count: 3 }], tail: [comment('prd', 2, 'Fresh')] };
  const write = jest.fn(async () => '');

  await writeWith(write, { change: { reason: 'No', rejected_revision: 2 } }, comments);

  expect(write.mock.calls[0][0].change).toEqual({
    reason: 'No',
    comments: [
      { by: 'rui', body: 'Sealed' },
      { by: 'rui', body: 'Fresh' },
    ],
  });
});
