import { setTimeout as sleep } from 'node:timers/promises';
import { Option, type Command } from 'commander';
import type { DemandRecord } from '../../domain/demand/record.schema';
import { STAGES, type Stage } from '../../domain/demand/stages';
import type { Wait } from '../../domain/inbox/commands.schema';
import type { RunSummary } from '../../domain/run/record.schema';
import { inDigits, tokensOf } from '../../domain/run/usage';
import type { Operation } from '../client/catalog';
import { Client } from '../client/client';
import { withExamples } from '../help';
import { declare, valuesOf } from '../operations/command';
import type { Options } from '../options';
import { onTerminal, printableCopy, printJson, printLines, printView, remark } from '../output';
import { demandOutcome, stageRow } from '../views/demand';
import { columns, toned, type Cell } from '../views/layout';
import { inboxView } from '../views/lists';
import { present } from '../views/present';
import { runStanding } from '../views/run';
import { demandCommand, readDemand, withCommonOptions } from './demand';
import { TIRELESSLY, WatchedRuns } from './watch-runs';

const PLANNING_POLL_MS = 300;
const RUN_POLL_MS = 1000;
const EXECUTION_POLL_MS = 2000;

export function watchCommand(): Command {
  const command = demandCommand(
    'watch',
    "Show the stages and agents' runs as they advance",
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
  const watched = new WatchedRuns(client, first.id);
  let demand = first;
  let shown = new Set<string>();
  let hasExplained = false;
  for (;;) {
    const lines = progressOf(printableCopy(demand), printableCopy(await watched.read()));
    if (!options.json) printLines(lines.filter((line) => !shown.has(line)));
    shown = new Set(lines);

    const isExecuting = demand.status === 'executing';
    if (!isExecuting && demand.status !== 'orchestrating') return conclude(demand, [], options);
    const waits = isExecuting || watched.areKnown ? await waitsOn(client, demand, watched) : [];
    if (waits.length > 0) return conclude(demand, waits, options);
    if (isExecuting && !hasExplained) remark('Its issues are being worked. Ctrl-C ends only the watch.');
    hasExplained ||= isExecuting;
    await sleep(isExecuting ? EXECUTION_POLL_MS : watched.areKnown ? RUN_POLL_MS : PLANNING_POLL_MS);
    demand = await client.call('demand.show', { id: demand.id }, TIRELESSLY);
  }
}

function runProgress(run: RunSummary): Cell[] {
  const { id, stage, issue, agent, round, status, usage } = run;
  const spent = status === 'finished' ? `, ${inDigits(tokensOf(usage))} tokens` : '';
  return [stage ?? issue, `run ${id}`, runStanding(run), `${agent}, round ${round}${spent}`];
}

/** Lines that are printed at different times can only align by fixed widths. */
function progressOf(demand: DemandRecord, runs: RunSummary[]): string[] {
  const width = onTerminal() ? Math.max(...STAGES.map(({ length }) => length)) : 0;
  const runsOn = (stage?: Stage): Cell[][] => runs.filter((run) => run.stage === stage).map(runProgress);
  const rows = [
    ...STAGES.flatMap((stage) => [
      ...runsOn(stage),
      ...(demand.stages[stage].state === 'pending' ? [] : [stageRow(demand, stage)]),
    ]),
    ...runsOn(undefined),
    ...demand.issues.map(({ id, task, state }) => [task, toned(state), `issue ${id}`]),
  ];
  return rows.flatMap(([name, ...rest]) => columns([[String(name).padEnd(width), ...rest]]));
}

/** What the inbox has of the demand's issues and runs. */
async function waitsOn(client: Client, { status, issues }: DemandRecord, runs: WatchedRuns): Promise<Wait[]> {
  const ids = new Set(status === 'executing' ? issues.map(({ id }) => id) : []);
  const waits: Wait[] = [];
  for (const wait of (await client.list<Wait>('inbox', {}, Infinity, TIRELESSLY)).items) {
    if ((wait.subject_kind === 'issue' && ids.has(wait.subject)) || (await runs.stillWaits(wait))) waits.push(wait);
  }
  return waits;
}

function conclude(demand: DemandRecord, waits: Wait[], options: Options): void {
  if (options.json) return printJson(demand);
  if (onTerminal()) printLines(['']);
  if (waits.length > 0) return printView(waits, (shown) => inboxView(shown, options));
  printView(demand, (shown) => demandOutcome(shown, options));
  // A pipe gets the demand's row, which has no room for the cause.
  if (!onTerminal() && demand.last_error !== undefined) remark(demand.last_error);
}
