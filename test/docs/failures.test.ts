import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/processes';

test('every test file that the page of failures names is there', () => {
  const page = readFileSync(path.join(ROOT, 'docs', 'failures.md'), 'utf8');
  const files = Array.from(page.matchAll(/`(\S+\.ts)`/g), ([, file]) => file);
  expect(files.length).toBeGreaterThan(10);
  expect(files.filter((file) => !existsSync(path.join(ROOT, 'test', file)))).toEqual([]);
});
