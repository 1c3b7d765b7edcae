/** What Sluice adds to an issue's way to a merge, on plain git, with a builder and a check that take no time. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { IssueLogEntry } from '../src/domain/issue/record.schema';
import { PROJECT, type Rig } from './rig';
import { median, repeat, rounded, time } from './timing';

const ISSUES = 10;

const sign = (status: string): string =>
  `curl -s -H "Authorization: Bearer $SLUICE_TOKEN" -H 'Content-Type: application/json' -d '{"status":"${status}"}' "$SLUICE_RUN_URL/sign"`;

export const BUILDER = `${sign('started')}; echo built > "$SLUICE_ISSUE.txt"; ${sign('completed')}`;

export function newRepository(files: Record<string, string> = {}): string {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'sluice-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  const git = (args: string[], input = ''): string =>
    execFileSync('git', ['-C', folder, '-c', 'user.name=Bench', '-c', 'user.email=bench@example.test', ...args], {
      encoding: 'utf8',
      input,
    }).trim();
  git(['init', '--quiet', '--bare', '--initial-branch', 'main']);
  const entries = Object.entries(files).map(
    ([name, text]) => `100644 blob ${git(['hash-object', '-w', '--stdin'], text)}\t${name}\n`,
  );
  git(['update-ref', 'refs/heads/main', git(['commit-tree', '-m', 'Start', git(['mktree'], entries.join(''))])]);
  return folder;
}

export const deliverySettings = (sandbox: 'on' | 'off') => (): object => ({
  sandbox,
  agents: { builder: { runner: 'command', command: ['sh', '-c', BUILDER] } },
  projects: {
    default: {
      planning: { gates: [] },
      repository: { url: newRepository() },
      execution: { builders: ['builder'], checks: ['true'], merge: 'auto' },
    },
  },
});

async function until(rig: Rig, route: string, field: 'state' | 'status', value: string): Promise<void> {
  while ((await rig.call<Record<string, string>>('GET', PROJECT + route))[field] !== value) await sleep(250);
}

async function timesOf(rig: Rig, id: string): Promise<Record<'claimed' | 'submitted' | 'merged', number>> {
  const { items } = await rig.call<{ items: IssueLogEntry[] }>('GET', `${PROJECT}/issues/${id}/log`);
  const at = (state: string): number => Date.parse(items.find(({ to }) => to === state)?.at ?? '');
  return { claimed: at('in_progress'), submitted: at('in_review'), merged: at('merged') };
}

export async function oneIssue(rig: Rig): Promise<number> {
  const issue = { title: 'Build', prompt: 'Build', labels: ['feature'], acceptance_criteria: ['Built'] };
  const { id } = await rig.call('POST', `${PROJECT}/issues`, issue);
  await rig.call('POST', `${PROJECT}/issues/${id}/assign`, {});
  await until(rig, `/issues/${id}`, 'state', 'merged');
  const { claimed, merged } = await timesOf(rig, id);
  await sleep(1000);
  return merged - claimed;
}

export async function measureIssue(rig: Rig): Promise<void> {
  const times = await repeat(ISSUES, () => oneIssue(rig));
  console.table({ 'From the claim to the merge': { 'median, ms': median(times), 'slowest, ms': Math.max(...times) } });
}

async function onePlan(rig: Rig, tasks: number): Promise<Record<string, number>> {
  const description = Array.from({ length: tasks }, (_, index) => `- Build part ${index + 1}`).join('\n');
  const { id } = await rig.call('POST', `${PROJECT}/demands`, { title: `${tasks} parts`, description });
  await until(rig, `/demands/${id}`, 'status', 'ready_for_exec');
  await sleep(2000);
  const start = Date.now();
  const ms = await time(() =>
    rig.call('POST', `${PROJECT}/demands/${id}/execute`, {}).then(() => until(rig, `/demands/${id}`, 'status', 'done')),
  );
  const { outcome, issues } = await rig.call<{ outcome: string; issues: { id: string }[] }>(
    'GET',
    `${PROJECT}/demands/${id}`,
  );
  if (outcome !== 'delivered' || issues.length !== tasks)
    throw new Error(`${issues.length} issues ended as ${outcome}`);
  const times = [];
  for (const issue of issues) times.push(await timesOf(rig, issue.id));
  const allBuilt = Math.max(...times.map(({ submitted }) => submitted));
  const merges = times.map(({ merged }) => merged).toSorted((a, b) => a - b);
  const later = merges.filter((at) => at > allBuilt);
  await sleep(4000);
  return {
    'all, s': rounded(ms / 1000),
    'until all are built, s': rounded((allBuilt - start) / 1000),
    'merges after that': later.length,
    'ms for each of those': rounded(((later.at(-1) ?? NaN) - allBuilt) / later.length, 0),
  };
}

export async function measurePlans(rig: Rig): Promise<void> {
  await oneIssue(rig);
  const [small, large] = [await onePlan(rig, 10), await onePlan(rig, 100)];
  console.table({ '10 tasks': small, '100 tasks': large });
  console.log(`From execute to done, the ratio is ${rounded((large['all, s'] ?? NaN) / (small['all, s'] ?? NaN))}`);
}
