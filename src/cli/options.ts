/** The flags that many commands share. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import { fitsHeader } from './client/destination';

export interface Options {
  json?: boolean;
  project?: string;
  idempotencyKey?: string;
  wait?: boolean;
}

export function wholeNumberFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

function key(text: string): string {
  if (fitsHeader(text.trim())) return text.trim();
  throw new InvalidArgumentError('It must be one line of ASCII text.');
}

const common = (flags: string, description: string): Option =>
  new Option(flags, description).helpGroup('Common options:');

export const jsonOption = (): Option => common('--json', 'Print JSON');

export const projectOption = (): Option =>
  common('--project <name>', 'The project; by default SLUICE_PROJECT, or the only one');

export const withCommonOptions = (command: Command): Command =>
  command.addOption(jsonOption()).addOption(projectOption());

export const keyOption = (): Option =>
  common('--idempotency-key <key>', 'A call repeated with the same key has no second effect').argParser(key);

export const noWaitOption = (): Option => common('--no-wait', 'Leave the command with the service, and do not wait');
