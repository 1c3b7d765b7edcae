import { statSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROJECT, Rig, type Cost } from './rig';
import { repeat, rounded } from './timing';

const SMALL = 500;
const LARGE = 5000;
const POSTS_AT_ONCE = 8;
const DEMAND_EVERY = 10;
const WORDS = 'The receipt shows the day on which the order was shipped. '.repeat(16);

async function countOf(rig: Rig, list: string, cursor = ''): Promise<number> {
  const route = `${PROJECT}/${list}?limit=500&cursor=${encodeURIComponent(cursor)}`;
  const { items, next_cursor } = await rig.call<{ items: unknown[]; next_cursor?: string }>('GET', route);
  return items.length + (next_cursor ? await countOf(rig, list, next_cursor) : 0);
}

/** A record is an open issue, or a demand at its first gate. With each, the board gets a row by an Update of its own. */
async function grow(rig: Rig, from: number, to: number): Promise<void> {
  await repeat(to - from, () => rig.call('POST', `${PROJECT}/tasks`, { subject: 'Mend the receipt', detail: WORDS }));
  const post = (n: number): Promise<unknown> =>
    n % DEMAND_EVERY === 0
      ? rig.call('POST', `${PROJECT}/demands`, { title: 'Show the day', description: WORDS })
      : rig.call('POST', `${PROJECT}/issues`, { title: 'Mend the receipt', prompt: WORDS, labels: ['bug'] });
  await Readable.from(Array(to - from).keys())
    .map(post, { concurrency: POSTS_AT_ONCE })
    .toArray();
  while ((await countOf(rig, 'inbox')) < to / DEMAND_EVERY) await sleep(1000);
}

async function costOfRestore(file: string, size: number): Promise<Cost> {
  const empty = new Rig();
  try {
    await empty.start('embedded');
    const cost = await empty.cost('restore', file);
    const restored = (await countOf(empty, 'demands')) + (await countOf(empty, 'issues'));
    if (restored !== size) throw new Error(`${restored} records of ${size} were restored`);
    return cost;
  } finally {
    await empty.stop();
  }
}

async function costsAt(rig: Rig, size: number): Promise<Record<string, Cost>> {
  const [history, backup] = [path.join(rig.folder, 'board.jsonl'), path.join(rig.folder, 'sluice.backup')];
  const costs = {
    'export of the board': await rig.cost('history', 'export', 'board/default', '-o', history),
    'replay of that file': await rig.cost('replay', history),
    'replay --live': await rig.cost('replay', '--live'),
    backup: await rig.cost('backup', backup),
    restore: await costOfRestore(backup, size),
  };
  const kibibytes = (file: string): number => rounded(statSync(file).size / 1024, 0);
  console.log(`At ${size}, the export has ${kibibytes(history)} KiB, and the backup ${kibibytes(backup)} KiB`);
  return costs;
}

export async function measureOperations(rig: Rig): Promise<void> {
  await grow(rig, 0, SMALL);
  const small = await costsAt(rig, SMALL);
  await grow(rig, SMALL, LARGE);
  const large = await costsAt(rig, LARGE);
  const rows = Object.keys(small).flatMap((command) =>
    (['seconds', 'megabytes'] as const).map((unit) => {
      const [few = NaN, many = NaN] = [small[command]?.[unit], large[command]?.[unit]];
      return { command, unit, [SMALL]: rounded(few), [LARGE]: rounded(many), ratio: rounded(many / few, 2) };
    }),
  );
  console.table(rows);
}
