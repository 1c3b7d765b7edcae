import { copyFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from '../support/processes';

test.each(['openapi.json', 'settings.schema.json'])('docs/%s is what the build makes (npm run generate)', (file) => {
  const [built, published] = [path.join(ROOT, 'dist', file), path.join(ROOT, 'docs', file)];
  if (process.env.UPDATE_GENERATED) copyFileSync(built, published);
  expect(JSON.parse(readFileSync(published, 'utf8'))).toEqual(JSON.parse(readFileSync(built, 'utf8')));
});
