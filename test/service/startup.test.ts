import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { CONDA_FORGE, findTemporal, installTemporal } from '../../src/service/embedded/program';
import { Service, TEMPORAL_BIN } from '../support/service';

let service;
beforeEach(async () => {
  // None of these starts gets as far as running Temporal, and none may try to fetch it.
  service = await new Service({ env: { SLUICE_TEMPORAL_BIN: TEMPORAL_BIN ?? process.execPath } }).prepare();
});
afterEach(() => service.remove());

async function expectRefusal(env, message) {
  const { code, stderr } = await service.run(['serve'], { env }).exit;
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
}

test('a broken settings file stops the start before anything is made', async () => {
  service.writeSettings({ projects: { shop: { planning: { gate: ['prd'] } } } });
  await expectRefusal({}, /projects\.shop\.planning\.gate is not known here; use agent, gates/);
  expect(existsSync(path.join(service.folder, '.sluice'))).toBe(false);
});

test.each([
  [{ SLUICE_PORT: '80a' }, /SLUICE_PORT must be a whole number/],
  [{ SLUICE_PUBLIC_URL: 'sluice.example.com' }, /SLUICE_PUBLIC_URL must be an address/],
  [{ SLUICE_TEMPORAL_UI: 'maybe' }, /SLUICE_TEMPORAL_UI must be on or off/],
  [{ SLUICE_CONFIG: 'none.yaml' }, /none\.yaml cannot be read/],
  [{ SLUICE_DATA: 'sluice.yaml' }, /the data folder cannot be made/],
  [{ SLUICE_BLOBS: 'ftp://blobs' }, /SLUICE_BLOBS must be a folder/],
  [{ SLUICE_TEMPORAL_BIN: '/none/temporal' }, /not a program\. Install Temporal CLI 1\.7/],
])('%j is refused by name', (env, message) => expectRefusal(env, message));

test.each(['SLUICE_PORT', 'SLUICE_TEMPORAL_PORT'])('a %s that is in use is named', async (variable) => {
  const port = service.env[variable];
  const holder = net.createServer().listen(port, '127.0.0.1');
  await once(holder, 'listening');
  await expectRefusal({}, new RegExp(`port ${port} .* is in use.* set ${variable} `)).finally(() => holder.close());
});

test('a temporal program that fails is reported in its own words', async () => {
  const program = path.join(service.folder, 'temporal');
  writeFileSync(program, '#!/bin/sh\necho "database is locked" >&2\nexit 1\n', { mode: 0o755 });
  await expectRefusal({ SLUICE_TEMPORAL_BIN: program }, /did not start: database is locked/);
});

describe('getting the temporal program', () => {
  beforeEach(() => jest.replaceProperty(process, 'env', { PATH: service.folder, XDG_CACHE_HOME: service.folder }));
  afterEach(() => jest.restoreAllMocks());

  test('where no source has it, the message says how to install it', async () => {
    await expect(installTemporal([CONDA_FORGE], () => undefined)).rejects.toThrow(
      /no micromamba[^]*Install Temporal CLI 1\.7\.0/,
    );
    expect(findTemporal(undefined)).toBeUndefined();
  });

  test('the next source is tried, the program is cached, and one on the PATH comes first', async () => {
    const write = (folder) => {
      writeFileSync(path.join(folder, 'temporal'), '', { mode: 0o755 });
      return path.join(folder, 'temporal');
    };
    const cached = await installTemporal(
      [CONDA_FORGE, { name: 'a mirror', fetch: async (folder) => write(folder) }],
      () => undefined,
    );
    expect(findTemporal(undefined)).toBe(cached);
    const onPath = write(service.folder);
    expect(findTemporal(undefined)).toBe(onPath);
  });
});
