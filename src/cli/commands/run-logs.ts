/** A transcript can be far larger than memory, so it is printed as it arrives. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { RunRecord } from '../../domain/run/record.schema';
import type { Operation } from '../client/catalog';
import { Client, TIRELESSLY } from '../client/client';
import { newCommand, withExamples } from '../help';
import { declare } from '../operations/command';
import { projectOption, wholeNumberFrom, type Options } from '../options';
import { onTerminal, remark } from '../output';
import { exactPrinter, jsonPrinter, textPrinter } from '../printers';
import { commandLine, runSteps } from '../views/next';
import { runStanding } from '../views/run';

const TRANSCRIPT = 'run.transcript';
const POLL_MS = 500;

interface LogOptions extends Options {
  offset?: number;
  follow?: boolean;
}

export function transcriptCommand(operation: Operation): Command {
  const command = withExamples(declare(operation), 'run transcript 3f9a1c2e', 'run transcript 3f9a1c2e --offset 4096');
  return command.action(async (id: string, options: LogOptions) => {
    const printer = options.json ? jsonPrinter() : onTerminal() ? textPrinter() : exactPrinter();
    await new Client(options).download(operation.id, { id }, options.offset ?? 0, printer.print);
    await printer.end();
  });
}

export function logsCommand(): Command {
  const command = newCommand(
    'logs',
    "Print a run's transcript as plain text, or follow it",
    'Escape sequences are dropped, in a pipe too.',
  )
    .argument('<id>', "The run's id")
    .option('-f, --follow', 'Go on until the run has finished')
    .option('--offset <bytes>', 'How many bytes to leave out', wholeNumberFrom(0))
    .addOption(projectOption());
  return withExamples(command, 'run logs -f 3f9a1c2e').action(async (id: string, options: LogOptions) => {
    if (options.follow) return follow(id, options);
    const printer = textPrinter();
    await new Client(options).download(TRANSCRIPT, { id }, options.offset ?? 0, printer.print);
    return printer.end();
  });
}

async function follow(id: string, options: LogOptions): Promise<void> {
  const client = new Client(options);
  const printer = textPrinter();
  for (let { offset = 0 } = options; ; await sleep(POLL_MS)) {
    // The status comes first: all that a finished run has printed is stored, so the read after it has the tail.
    const run = await client.call<RunRecord>('run.show', { id }, TIRELESSLY);
    offset = await client.download(TRANSCRIPT, { id }, offset, printer.print, TIRELESSLY);
    if (run.status !== 'finished') continue;
    await printer.end();
    const steps = run.awaits_answers ? runSteps(run).map((step) => `\n  ${commandLine(step, options)}`) : [];
    return remark(`Run ${id}: ${runStanding(run)}${steps.join('')}`);
  }
}
