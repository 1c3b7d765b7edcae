import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { loadSettings } from '../../src/service/settings/load';
import { newFolder } from '../support/processes';

const folder = newFolder();
const dataFolder = path.join(folder, 'var', 'data');
mkdirSync(dataFolder, { recursive: true });
symlinkSync('var', path.join(folder, 'link'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(execution, more = '', environment = {}) {
  const configFile = path.join(folder, 'sluice.yaml');
  writeFileSync(
    configFile,
    `${more}\nprojects:\n  shop:\n    repository: { url: shop.git }\n    execution: ${execution}\n`,
  );
  return loadSettings({
    configFile,
    dataFolder,
    blobs: path.join(dataFolder, 'blobs'),
    temporalPort: 7233,
    ...environment,
  });
}

const environmentOf = async (execution) => (await load(execution)).repositories.get('shop').environment;

test('a variable is the text that was typed', async () => {
  const { variables } = await environmentOf(
    `{ variables: { GO: 1.10, MASK: 0022, ON: True, TEXT: "a\\tb", NONE: '', PORT: 5432 } }`,
  );
  expect(variables).toEqual({ GO: '1.10', MASK: '0022', ON: 'True', TEXT: 'a\tb', NONE: '', PORT: '5432' });
});

test('paths are from the settings file, or from the home', async () => {
  expect((await environmentOf('{ read: [fixtures, ~/models] }')).read).toEqual([
    path.join(folder, 'fixtures'),
    path.join(os.homedir(), 'models'),
  ]);
});

test('no variable, service or path is part of the policy, which histories keep', async () => {
  const plain = await load('{}');
  const full = await load(
    '{ variables: { A: b }, services: { db: { run: a, ready: b } }, read: [x], network: [a.example] }',
  );
  expect(full.policies).toEqual(plain.policies);
});

test.each([
  ...['.', '/', 'var', 'link', 'var/data', 'link/data/blobs', 'var/data/not-yet'].map((entry) => [
    `{ read: ['${entry}'] }`,
    /read\.0 .*would expose the data folder/,
  ]),
  ['{ read: [/proc] }', /read\.0 would show the worker's own processes/],
  ...['127.0.0.1:7233', 'localhost:8233', '[::1]:7233', 'my-machine:7233'].map((entry) => [
    `{ network: ['${entry}'] }`,
    /network\.0 .*belongs to Temporal/,
  ]),
  ...['localhost', '127.0.0.1', '[::1]', '0.0.0.0'].map((entry) => [
    `{ network: ['${entry}'] }`,
    /network\.0 .*every port there, and so Temporal too/,
  ]),
  ["{ network: ['db:99999'] }", /network\.0 .*no host with a port/],
  ["{ network: ['https://example.com'] }", /network\.0 must be a host/],
  ['{ variables: { HOME: /x } }', /variables\.HOME is set by Sluice/],
  ['{ variables: { KEY: x }, env: [KEY] }', /variables\.KEY is named in env too/],
  ['{ variables: { KEY: [a] } }', /variables\.KEY must be text/],
  ['{ services: { db: { run: postgres } } }', /services\.db\.ready /],
])('%s is refused with its cause', async (execution, message) => {
  await expect(load(execution)).rejects.toThrow(message);
});

test("an agent's entries are held to the same", async () => {
  const agents = "agents: { a: { runner: claude, read: [var], network: ['127.0.0.1:7233'] } }";
  await expect(load('{}', agents)).rejects.toThrow(
    /agents\.a\.network\.0 .*Temporal.*\n.*agents\.a\.read\.0 .*data folder/,
  );
});

test("a cluster's host is refused without a port, and with Temporal's", async () => {
  const cluster = { temporalAddress: 'temporal.example:443' };
  await expect(load('{ network: [temporal.example] }', '', cluster)).rejects.toThrow('Temporal too');
  await expect(load("{ network: ['temporal.example:443'] }", '', cluster)).rejects.toThrow('belongs to Temporal');
  await expect(load("{ network: ['other.example:443'] }", '', cluster)).resolves.toBeTruthy();
});

test('partners with services need ports of their own', async () => {
  const more = 'sandbox: off\nagents: { a: { runner: claude }, b: { runner: claude } }';
  await expect(load('{ builders: [a, b], services: { db: { run: a, ready: b } } }', more)).rejects.toThrow(
    'name one builder',
  );
});
