/** What `npm ci` asks of a registry for a project's first issue, and for its second. */
import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { BUILDER, newRepository, oneIssue } from './delivery';
import type { Rig } from './rig';

const PACKAGES = 50;
const PACKAGE_BYTES = 200_000;

const served = { requests: 0, bytes: 0 };

function tarballOf(name: string): Buffer {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'sluice-bench-'));
  mkdirSync(path.join(folder, 'package'));
  writeFileSync(path.join(folder, 'package', 'package.json'), JSON.stringify({ name, version: '1.0.0' }));
  writeFileSync(path.join(folder, 'package', 'data'), randomBytes(PACKAGE_BYTES));
  const tarball = execFileSync('tar', ['-cz', '-C', folder, 'package']);
  rmSync(folder, { recursive: true });
  return tarball;
}

export async function downloadSettings(): Promise<object> {
  const names = Array.from({ length: PACKAGES }, (_, index) => `part-${index}`);
  const tarballs = new Map(names.map((name) => [name, tarballOf(name)]));
  const registry = http.createServer((request, response) => {
    const tarball = tarballs.get(path.basename(request.url ?? '', '.tgz'));
    served.requests += 1;
    served.bytes += tarball?.length ?? 0;
    response.writeHead(tarball ? 200 : 404).end(tarball);
  });
  await once(registry.listen(0, '127.0.0.1').unref(), 'listening');
  const host = `127.0.0.1:${(registry.address() as AddressInfo).port}`;

  const manifest = { name: 'shop', dependencies: Object.fromEntries(names.map((name) => [name, '1.0.0'])) };
  const locked = Array.from(tarballs, ([name, tarball]) => {
    const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
    return [`node_modules/${name}`, { version: '1.0.0', resolved: `http://${host}/${name}.tgz`, integrity }] as const;
  });
  const url = newRepository({
    '.gitignore': 'node_modules\n',
    '.npmrc': `registry=http://${host}/\naudit=false\n`,
    'package.json': JSON.stringify(manifest),
    'package-lock.json': JSON.stringify({
      lockfileVersion: 3,
      packages: { '': manifest, ...Object.fromEntries(locked) },
    }),
  });
  const execution = { builders: ['builder'], setup: ['npm ci'], checks: ['true'], network: [host], merge: 'auto' };
  return {
    agents: { builder: { runner: 'command', command: ['sh', '-c', BUILDER] } },
    projects: { default: { repository: { url }, execution } },
  };
}

export async function measureDownloads(rig: Rig): Promise<void> {
  const rows: Record<string, object> = {};
  for (const issue of ['The first issue', 'The second']) {
    Object.assign(served, { requests: 0, bytes: 0 });
    const ms = await oneIssue(rig);
    rows[issue] = { ...served, 'from the claim to the merge, ms': ms };
  }
  console.table(rows);
}
