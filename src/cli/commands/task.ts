/** The board's commands that read better with less typed than their operations ask for. */
import type { Command, Option } from 'commander';
import type { Operation } from '../client/catalog';
import { operationCommand } from '../operations/command';

const optionOf = (command: Command, name: string): Option | undefined =>
  command.options.find((option) => option.attributeName() === name);

/** Takes the value of a flag as the argument. Exactly one of the two, or of `others`, must be given. */
function withArgumentFor(command: Command, name: string, description: string, others: string[] = []): Command {
  optionOf(command, name)?.makeOptionMandatory(false).hideHelp();
  return command.argument(`[${name}]`, description).hook('preAction', () => {
    const [argument] = command.args;
    const given = [argument, ...[name, ...others].map((flag): unknown => command.getOptionValue(flag))];
    if (given.filter((value) => value !== undefined).length !== 1) {
      command.error(`error: give ${[`one ${name}`, ...others.map((flag) => `--${flag}`)].join(', or ')}`);
    }
    if (argument !== undefined) command.setOptionValue(name, argument);
  });
}

export const claimCommand = (operation: Operation): Command =>
  withArgumentFor(operationCommand(operation), 'id', "A row's id, or the start of it", ['epic']);

export const importCommand = (operation: Operation): Command =>
  withArgumentFor(operationCommand(operation), 'file', 'The task list, or - for stdin').usage('[options] <file>');

export function reserveCommand(operation: Operation): Command {
  const command = operationCommand(operation).setOptionValueWithSource('reserved', true, 'default');
  optionOf(command, 'reserved')?.hideHelp();
  return command.option('--free', 'Let agents take the row again').hook('preAction', () => {
    if (command.getOptionValue('free')) command.setOptionValue('reserved', false);
  });
}
