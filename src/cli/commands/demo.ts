import type { Command } from 'commander';
import type { DemoOptions } from '../demo/demo';
import { UsageError } from '../errors';
import { newCommand, withExamples } from '../help';
import { onTerminal } from '../output';
import { report } from '../report';

export function demoCommand(): Command {
  const command = newCommand(
    'demo',
    'Watch a demand go to merged code, with scripted agents',
    'It needs no account, model or settings, and works in a temporary folder of its own.',
  )
    .option('-y, --yes', 'Approve each gate without asking')
    .option('--keep', 'Keep the service running at the end, and print its address and token');
  return withExamples(command, 'demo', 'demo --yes --keep').action(async (options: DemoOptions) => {
    if (!options.yes && !(process.stdin.isTTY && onTerminal())) {
      throw new UsageError(
        'the demo asks you at each gate, and there is no terminal to ask on; add --yes to approve them all',
      );
    }
    const { runDemo } = await import('../demo/demo.js');
    // A request that was under way when the service stopped would keep the process alive.
    process.exit(await runDemo(options).catch(report));
  });
}
