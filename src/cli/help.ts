import { Command } from 'commander';

/** A list of commands shows the summary, and the command's own help goes on with `more`. */
export function newCommand(name: string, summary: string, more = ''): Command {
  return new Command(name).summary(summary).description(`${summary}. ${more}`.trim());
}

/** Each example is given without the program's name. */
export function withExamples(command: Command, ...examples: string[]): Command {
  const lines = examples.map((example) => `\n  $ sluice ${example}`);
  return command.addHelpText('after', `\n${examples.length > 1 ? 'Examples' : 'Example'}:${lines.join('')}`);
}
