/** Each size has a pair of installations of its own, since a restore needs an empty one. */
import { execFile, spawn } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CONDA_FORGE, findTemporal, installTemporal } from '../src/service/embedded/program';
import { PROJECT } from './rig';
import { rounded, time } from './timing';

const SLUICE = path.join(__dirname, '..', '..', 'cli', 'main.js');
const SMALL = 500;
const LARGE = 5000;
const SECRET = randomUUID();
const TELL_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

interface Cost {
  seconds: number;
  megabytes: number;
}

interface Installation {
  call: (route: string, body?: object) => Promise<{ items: unknown[]; next_cursor?: string }>;
  run: (...args: string[]) => Promise<Cost>;
}

async function withService<Result>(folder: string, use: (it: Installation) => Promise<Result>): Promise<Result> {
  // Below the ports that the system hands out.
  const port = randomInt(20_000, 30_000);
  const program = findTemporal(process.env.SLUICE_TEMPORAL_BIN) ?? (await installTemporal([CONDA_FORGE], console.log));
  const ports = { SLUICE_PORT: String(port), SLUICE_TEMPORAL_PORT: String(port + 1) };
  const env = { ...ports, SLUICE_TEMPORAL_BIN: program, SLUICE_SECRET: SECRET, SLUICE_ADMIN_TOKEN: randomUUID() };
  const options = { cwd: mkdtempSync(path.join(folder, 'service-')), env: { ...env, PATH: process.env.PATH } };
  const service = spawn(process.execPath, [SLUICE, 'serve'], { ...options, stdio: ['ignore', 'ignore', 'inherit'] });

  async function call(route: string, body?: object): ReturnType<Installation['call']> {
    const headers = { authorization: `Bearer ${env.SLUICE_ADMIN_TOKEN}`, 'content-type': 'application/json' };
    const request = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) };
    const response = await fetch(`http://127.0.0.1:${port}${route}`, request);
    if (!response.ok) throw new Error(`${route} gave ${response.status}: ${await response.text()}`);
    return response.json() as ReturnType<Installation['call']>;
  }
  async function run(...args: string[]): Promise<Cost> {
    const running = promisify(execFile)(process.execPath, ['--import', TELL_PEAK, SLUICE, ...args], options);
    return { seconds: (await time(() => running)) / 1000, megabytes: Number((await running).stderr) / 1024 };
  }
  try {
    while (service.exitCode === null && !(await call('/readyz').catch(() => undefined))) await sleep(100);
    return await use({ call, run });
  } finally {
    if (service.kill()) await once(service, 'exit');
  }
}

async function countOf(it: Installation, list: string, cursor = ''): Promise<number> {
  const { items, next_cursor } = await it.call(`${PROJECT}/${list}?limit=500&cursor=${encodeURIComponent(cursor)}`);
  return items.length + (next_cursor ? await countOf(it, list, next_cursor) : 0);
}

/** One in ten is a demand that waits at a gate with two documents, and the rest are issues. */
async function fill(it: Installation, size: number): Promise<void> {
  const text = 'A line of the kind that people write. '.repeat(25);
  const post = (n: number): Promise<unknown> =>
    n % 10 === 0
      ? it.call(`${PROJECT}/demands`, { title: `Demand ${n}`, description: text })
      : it.call(`${PROJECT}/issues`, { title: `Issue ${n}`, prompt: text, labels: ['bug'] });
  await Readable.from(Array(size).keys()).map(post, { concurrency: 8 }).toArray();
  while ((await countOf(it, 'inbox')) < size / 10) await sleep(1000);
}

async function costsAt(size: number, folder: string): Promise<Record<string, Cost>> {
  const file = path.join(folder, `${size}.backup`);
  const backups = await withService(folder, async (it) => {
    await fill(it, size);
    return { 'first backup': await it.run('backup', file), 'next backup': await it.run('backup', file) };
  });
  const restore = await withService(folder, async (it) => {
    const cost = await it.run('restore', file);
    const restored = (await countOf(it, 'demands')) + (await countOf(it, 'issues'));
    if (restored !== size) throw new Error(`${restored} records of ${size} were restored`);
    return cost;
  });
  console.log(`${size} records make a file of ${rounded(statSync(file).size / 1024, 0)} KiB`);
  return { ...backups, restore };
}

export async function measureBackup(): Promise<void> {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'sluice-bench-'));
  try {
    const [small, large] = [await costsAt(SMALL, folder), await costsAt(LARGE, folder)];
    const rows = Object.keys(small).flatMap((step) =>
      (['seconds', 'megabytes'] as const).map((unit) => {
        const [few = NaN, many = NaN] = [small[step]?.[unit], large[step]?.[unit]];
        return {
          step,
          unit,
          [`at ${SMALL}`]: rounded(few),
          [`at ${LARGE}`]: rounded(many),
          ratio: rounded(many / few, 2),
        };
      }),
    );
    console.table(rows);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
