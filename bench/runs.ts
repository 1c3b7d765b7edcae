/** What Sluice adds to an agent's run. The agents are shell scripts, which take no time to start. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunSummary } from '../src/domain/run/record.schema';
import type { Rig } from './rig';
import { median, repeat, rounded } from './timing';

const RUNS = 20;
const NOW = 'date +%s%3N';
const OVER_BUDGET = JSON.stringify({ type: 'usage', input_tokens: 2000 });

const flood = (megabytes: number): string =>
  `yes 'One line of what an agent prints, about as long as such lines are, give or take a word.' | head -c ${megabytes}000000; exit 1`;

const SCRIPTS = {
  overspends: `${NOW}; sleep 0.5; ${NOW}; echo '${OVER_BUDGET}'; sleep 60`,
  small: flood(5),
  large: flood(500),
};

export function agentSettings(sandbox: 'on' | 'off'): () => object {
  const each = (valueOf: (name: string, script: string) => object): object =>
    Object.fromEntries(Object.entries(SCRIPTS).map(([name, script]) => [name, valueOf(name, script)]));
  return () => ({
    sandbox,
    agents: each((_name, script) => ({
      runner: 'command',
      command: ['sh', '-c', script],
      max_tokens: 1000,
      rounds: 1,
    })),
    projects: each((agent) => ({ planning: { agent } })),
  });
}

async function oneRun({ call }: Rig, agent: keyof typeof SCRIPTS): Promise<RunSummary> {
  const project = `/v1/projects/${agent}`;
  const { id } = await call('POST', `${project}/demands`, { title: 'A run' });
  for (;;) {
    await sleep(2000);
    const { items } = await call<{ items: RunSummary[] }>('GET', `${project}/runs?demand=${id}&status=finished`);
    if (items[0]) return items[0];
  }
}

export async function measureRuns(rig: Rig): Promise<void> {
  const runs = await repeat(RUNS, async () => {
    const postedAt = Date.now();
    const { id, reason, ended_at = '' } = await oneRun(rig, 'overspends');
    if (reason !== 'token_budget') throw new Error(`run ${id} ended as ${reason}`);
    const transcript = await rig.call<string>('GET', `/v1/projects/overspends/runs/${id}/transcript`);
    const [startedAt = NaN, reportedAt = NaN] = transcript.split('\n').map(Number);
    return { start: startedAt - postedAt, stop: Date.parse(ended_at) - reportedAt };
  });
  const row = (times: number[]): object => ({ 'median, ms': median(times), 'slowest, ms': Math.max(...times) });
  console.table({
    "From posting a demand to its agent's start": row(runs.map(({ start }) => start)),
    'From a report over budget to the finished run': row(runs.map(({ stop }) => stop)),
  });
}

export async function measureTranscripts(rig: Rig): Promise<void> {
  const peaks: Record<string, object> = {};
  for (const [agent, size] of [
    ['small', '5 MB'],
    ['large', '500 MB'],
  ] as const) {
    const { started_at, ended_at = '' } = await oneRun(rig, agent);
    const seconds = rounded((Date.parse(ended_at) - Date.parse(started_at)) / 1000);
    peaks[size] = { 'peak memory, MB': rounded(rig.peakMegabytes()), seconds };
  }
  console.table(peaks);
}
