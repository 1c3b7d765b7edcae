import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Client, Connection } from '@temporalio/client';
import { PROJECT, type Rig } from './rig';
import { median, repeat, rounded } from './timing';

const PROGRAM = path.join(__dirname, '..', '..', 'cli', 'main.js');
const SIZES = [500, 5000];
const ROUNDS = 3;
const POSTS_AT_ONCE = 8;
const WORDS = 'The receipt shows the day on which the order was shipped. '.repeat(16);
const ON_EXIT = 'process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

/** Each is a process of its own, timed from its start. */
const COMMANDS = {
  'export of a board': ['history', 'export', 'board/default', '-o', 'board.jsonl'],
  'replay of that file': ['replay', 'board.jsonl'],
  'replay --live': ['replay', '--live'],
};

async function costOf(args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<{ s: number; MB: number }> {
  const start = performance.now();
  const flags = ['--import', `data:text/javascript,${ON_EXIT}`];
  const child = spawn(process.execPath, [...flags, PROGRAM, ...args], { cwd, env });
  const [kilobytes, remarks] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  if (child.exitCode !== 0) throw new Error(`sluice ${args.join(' ')} failed: ${kilobytes}${remarks}`);
  return { s: (performance.now() - start) / 1000, MB: Number(kilobytes) / 1024 };
}

/** A record is an open issue, and a row of the board that is added by an Update of its own. */
async function addRecords({ call }: Rig, count: number): Promise<void> {
  await repeat(count, () => call('POST', `${PROJECT}/tasks`, { subject: 'Mend the receipt', detail: WORDS }));
  const issue = { title: 'Mend the receipt', prompt: WORDS, labels: ['bug'] };
  const post = async (): Promise<void> => void (await call('POST', `${PROJECT}/issues`, issue));
  await Readable.from(Array(count).keys()).forEach(post, { concurrency: POSTS_AT_ONCE });
}

/** `folder` is the one that the rig's service runs in. */
export async function measureHistories(rig: Rig, temporal: Client, folder: string): Promise<void> {
  const env = { SLUICE_TEMPORAL_PORT: (temporal.connection as Connection).options.address.split(':').at(-1) };
  const rows: Record<string, Record<string, number>> = {};
  for (const [index, size] of SIZES.entries()) {
    await addRecords(rig, size - (SIZES[index - 1] ?? 0));
    for (const [name, args] of Object.entries(COMMANDS)) {
      const costs = await repeat(ROUNDS, () => costOf(args, folder, env));
      const row = (rows[name] ??= {});
      for (const unit of ['s', 'MB'] as const) {
        const cost = median(costs.map((one) => one[unit]));
        row[`${unit} at ${size}`] = rounded(cost, unit === 's' ? 2 : 0);
        if (index > 0) row[`ratio of ${unit}`] = rounded(cost / (row[`${unit} at ${SIZES[0]}`] ?? NaN), 2);
      }
    }
    console.log(`At ${size}, the export has ${rounded(statSync(path.join(folder, 'board.jsonl')).size / 2 ** 20)} MiB`);
  }
  console.table(rows);
}
