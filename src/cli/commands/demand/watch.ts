import { Option, type Command } from 'commander';
import type { DemandRecord } from '../../../domain/demand/record.schema';
import type { Operation } from '../../client/catalog';
import { Client } from '../../client/client';
import { withExamples } from '../../help';
import { declare, valuesOf } from '../../operations/command';
import { withCommonOptions, type Options } from '../../options';
import { remark } from '../../output';
import { present } from '../../views/present';
import { watchDemand } from '../../watching/demand';
import { demandCommand, readDemand } from './common';

export function watchCommand(): Command {
  const command = demandCommand(
    'watch',
    "Show the stages, the issues and agents' runs as they advance",
    'It stops where a person is needed, or the demand is at rest.',
  );
  withExamples(withCommonOptions(command), 'demand watch 3f9a1c2e');
  return command.action(async (id: string, options: Options) => {
    const client = new Client(options);
    await watchDemand(client, await readDemand(client, id), options);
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
    return watchDemand(client, demand, options);
  });
}
