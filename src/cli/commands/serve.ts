import { Command } from 'commander';
import type { Mode } from '../../service/serve';
import { withExamples } from '../help';
import { report } from '../report';

const SHARED = `
It needs TEMPORAL_ADDRESS, and the secret and blob store of the installation.`;

function serviceCommand(mode: Mode, summary: string, more: string): Command {
  const command = new Command(mode).summary(summary).description(`${summary}.${more}`);
  return withExamples(command, mode).action(async () => {
    const { serve } = await import('../../service/serve.js');
    // Connections to Temporal would keep the process alive.
    process.exit(await serve(mode).then(() => 0, report));
  });
}

export const serviceCommands = (): Command[] => [
  serviceCommand(
    'serve',
    'Run the API and a worker',
    '\nIt runs a Temporal of its own, unless TEMPORAL_ADDRESS is set.',
  ),
  serviceCommand('api', 'Run only the API', SHARED),
  serviceCommand('worker', 'Run only a worker', SHARED),
];
