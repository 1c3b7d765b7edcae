import { Command } from 'commander';
import { withExamples } from '../help';
import type { SeatOptions } from '../mcp/seat';
import { projectOption } from '../options';
import { report } from '../report';

const MORE = `
An agent's client starts it. With no SLUICE_TOKEN, it makes a worker's token for that client from the local service's
admin token, and revokes it when the client leaves.`;

export function mcpCommand(): Command {
  const summary = "Serve the project's tools to an agent, by MCP over stdio";
  const command = new Command('mcp')
    .summary(summary)
    .description(`${summary}.${MORE}`)
    .option('--lead', "Make a lead's token, and not a worker's")
    .option('--name <name>', "The seat's name; by default a new one each time")
    .addOption(projectOption());
  return withExamples(command, 'mcp', 'mcp --lead --name planner').action(async (options: SeatOptions) => {
    const { serveAgent } = await import('../mcp/serve.js');
    // Calls that are still being tried would keep the process alive.
    process.exit(await serveAgent(options).then(() => 0, report));
  });
}
