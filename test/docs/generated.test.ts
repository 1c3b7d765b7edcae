import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv/dist/2020';
import { parse } from 'yaml';
import { ROOT } from '../support/processes';

test.each(['openapi.json', 'settings.schema.json'])('docs/%s is what the build makes (npm run generate)', (file) => {
  const [built, published] = [path.join(ROOT, 'dist', file), path.join(ROOT, 'docs', file)];
  if (process.env.UPDATE_GENERATED) copyFileSync(built, published);
  expect(JSON.parse(readFileSync(published, 'utf8'))).toEqual(JSON.parse(readFileSync(built, 'utf8')));
});

test("an editor that has the settings schema accepts the manual's examples, and no unknown key", () => {
  const read = (file) => readFileSync(path.join(ROOT, file), 'utf8');
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(
    JSON.parse(read('dist/settings.schema.json')),
  );
  const pages = ['README.md', ...readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)];
  const examples = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) => Array.from(read(page).matchAll(/^```yaml\n([^]*?)^```/gm), ([, text]) => parse(text)))
    .filter((example) => example.projects ?? example.agents);
  expect(examples.length).toBeGreaterThan(4);
  expect(examples.flatMap((example) => (validate(example) ? [] : validate.errors))).toEqual([]);
  expect(validate({ projects: { shop: { planing: {} } } })).toBe(false);
});
