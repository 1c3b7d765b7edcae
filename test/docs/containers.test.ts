/** There is no Docker engine in CI, so these hold the files to what CI does run. */
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { parse } from 'yaml';
import { ROOT } from '../support/processes';

const read = (file) => readFileSync(path.join(ROOT, file), 'utf8');
const matches = (text, pattern) => Array.from<string[], string>(text.matchAll(pattern), ([, match]) => match);
const filesIn = (folder, pattern) =>
  readdirSync(path.join(ROOT, folder), { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => pattern.test(file));

const manifest = JSON.parse(read('package.json'));
const dockerfile = read('Dockerfile');

describe('the image', () => {
  const copied = matches(dockerfile, /^COPY (?!--from)(.+) \S+$/gm).flatMap((names) => names.split(' '));

  test('is installed and built by the commands that CI runs', () => {
    const [install, build] = matches(dockerfile, /^RUN (npm .*?)(?: &&.*)?$/gm);
    expect(read('.ci/run')).toMatch(/^npm test$/m);
    expect([manifest.scripts.prebuild.split('|| ')[1], manifest.scripts.pretest.replace(' --silent', '')]).toEqual([
      install,
      build,
    ]);
  });

  test('is given every file that the build reads', () => {
    expect(matches(read('.dockerignore'), /^!(.+)$/gm)).toEqual(copied);
    const reached = filesIn('src', /\.(m?tsx?|json|css|html)$/).flatMap((file) =>
      matches(read(file), /(?:from|import|"extends":|src=|href=|url)[ (]*['"](\.\.\/[^'"]+)/g).map((target) =>
        path.join(path.dirname(file), target),
      ),
    );
    const named = matches(manifest.scripts.build, / (\w+\/\S+)/g);
    const roots = new Set([...reached, ...named].map((file) => file.split('/')[0]));
    expect([...roots].filter((root) => !copied.includes(root))).toEqual(['dist']);
  });

  test('keeps every package that the program loads, when those for development are pruned', () => {
    const built = filesIn('src', /^src\/(?!console|build).*(?<!\.d)\.ts$/).map((file) => `dist${file.slice(3, -2)}js`);
    const loaded = built.flatMap((file) =>
      matches(read(file), /\b(?:require|import)\(["']((?:@[\w-]+\/)?\w[\w.:-]*)/g),
    );
    expect(loaded).toContain('@aws-sdk/client-s3');
    expect(loaded.filter((name) => !isBuiltin(name) && !manifest.dependencies[name])).toEqual([]);
  });
});

describe('the compose file', () => {
  const { services } = parse(read('docker-compose.yml'), { merge: true });
  const those = (passes) => Object.keys(services).filter((name) => passes(services[name]));

  test("opens no port but Sluice's beyond loopback", () => {
    expect(those(({ ports = [] }) => ports.some((port) => !port.startsWith('127.0.0.1:')))).toEqual(['api']);
  });

  test('pins every image', () => {
    const images = [...Object.values(services).map(({ image }) => image), ...matches(dockerfile, /^FROM (\S+)/gm)];
    expect(images.filter((image) => !/:\d+\.\d+/.test(image))).toEqual([]);
  });

  test('checks the health of each service that stays', () => {
    expect(those(({ restart, healthcheck }) => restart && !healthcheck)).toEqual([]);
  });

  test('lets the worker be scaled: it publishes no port, and shares the blobs but no data folder', () => {
    const { ports, volumes, environment } = services.worker;
    expect([ports, volumes, environment.SLUICE_BLOBS]).toEqual([
      undefined,
      ['blobs:/blobs', ...matches(dockerfile, /SLUICE_DATA=(\S+)/g)],
      '${SLUICE_BLOBS:-/blobs}',
    ]);
  });
});
