/** Lets `--json` and `--project` come before the command, as in `sluice --json inbox`. */
import type { Command } from 'commander';
import { jsonOption, projectOption } from './options';

/** Has a command that only groups others take the two flags, and hand them to the one that is called. */
export function handDownOptions(group: Command): void {
  const options = [jsonOption(), projectOption()];
  for (const option of options) group.addOption(option);
  group.hook('preSubcommand', (_group, called) => {
    for (const name of options.map((option) => option.attributeName())) {
      const value: unknown = group.getOptionValue(name);
      if (value === undefined) continue;
      if (called.options.some((option) => option.attributeName() === name)) called.setOptionValue(name, value);
      else called.error(`error: --${name} does not go before ${called.name()}`);
    }
  });
}
