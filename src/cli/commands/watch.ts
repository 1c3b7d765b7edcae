import { setTimeout as sleep } from 'node:timers/promises';
import { Option, type Command } from 'commander';
import type { DemandRecord } from '../../domain/demand/record.schema';
import { STAGES } from '../../domain/demand/stages';
import type { Wait } from '../../domain/inbox/commands.schema';
import type { Operation } from '../client/catalog';
import { Client } from '../client/client';
import { withExamples } from '../help';
import { declare, valuesOf } from '../operations/command';
import type { Options } from '../options';
import { onTerminal, printableCopy, printJson, printLines, printView, remark } from '../output';
import { demandOutcome, stageRow } from '../views/demand';
import { columns, toned } from '../views/layout';
import { inboxView } from '../views/lists';
import { present } from '../views/present';
import { demandCommand, readDemand, withCommonOptions } from './demand';

const PLANNING_POLL_MS = 300;
const EXECUTION_POLL_MS = 2000;

export function watchCommand(): Command {
  const command = demandCommand(
    'watch',
    'Show the stages as they advance',
    'It stops where a person is needed, or the demand is at rest.',
  );
  withExamples(withCommonOptions(command), 'demand watch 3f9a1c2e');
  return command.action(async (id: string, options: Options) => {
    const client = new Client(options);
    await watch(client, await readDemand(client, id), options);
  });
}

export function createCommand(operation: Operation): Command {
  const command = declare(operation).addOption(
    new Option('--watch', 'Then show the stages as they advance, until a person is needed').conflicts('wait'),
  );
  withExamples(command, "demand create --title 'Export orders as CSV' --description-file wish.md --watch");
  return command.action(async (options: Options & { watch?: boolean }) => {
    const values = await valuesOf(operation, command);
    const client = new Client(options);
    const demand = await client.call<DemandRecord>(operation.id, values, options);
    if (!options.watch) return present(operation, demand, options);
    remark(`Posted demand ${demand.id}.`);
    return watch(client, demand, options);
  });
}

async function watch(client: Client, first: DemandRecord, options: Options): Promise<void> {
  let demand = first;
  let shown = new Set<string>();
  let hasExplained = false;
  for (;;) {
    const lines = progressOf(printableCopy(demand));
    if (!options.json) printLines(lines.filter((line) => !shown.has(line)));
    shown = new Set(lines);

    const isExecuting = demand.status === 'executing';
    const waits = isExecuting ? await waitsOnIssues(client, demand) : [];
    if (waits.length > 0 || !(isExecuting || demand.status === 'orchestrating'))
      return conclude(demand, waits, options);
    if (isExecuting && !hasExplained) remark('Its issues are being worked. Ctrl-C ends only the watch.');
    hasExplained ||= isExecuting;
    await sleep(isExecuting ? EXECUTION_POLL_MS : PLANNING_POLL_MS);
    // A watch outlasts a restart of the service, as the demand does.
    demand = await client.call('demand.show', { id: demand.id }, { patienceMs: Infinity });
  }
}

/** Lines that are printed at different times can only align by fixed widths. */
function progressOf(demand: DemandRecord): string[] {
  const width = onTerminal() ? Math.max(...STAGES.map(({ length }) => length)) : 0;
  const rows = [
    ...STAGES.filter((stage) => demand.stages[stage].state !== 'pending').map((stage) => stageRow(demand, stage)),
    ...demand.issues.map(({ id, task, state }) => [task, toned(state), `issue ${id}`]),
  ];
  return rows.flatMap(([name, ...rest]) => columns([[String(name).padEnd(width), ...rest]]));
}

async function waitsOnIssues(client: Client, { issues }: DemandRecord): Promise<Wait[]> {
  const ids = new Set(issues.map(({ id }) => id));
  const { items } = await client.list<Wait>('inbox', {});
  return items.filter(({ subject, subject_kind }) => subject_kind === 'issue' && ids.has(subject));
}

function conclude(demand: DemandRecord, waits: Wait[], options: Options): void {
  if (options.json) return printJson(demand);
  if (onTerminal()) printLines(['']);
  if (waits.length > 0) printView(waits, (shown) => inboxView(shown, options));
  else printView(demand, (shown) => demandOutcome(shown, options));
}
