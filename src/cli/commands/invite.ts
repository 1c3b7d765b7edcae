import type { Command } from 'commander';
import type { Invitation } from '../../api/operations/tokens';
import type { Operation } from '../client/catalog';
import { Client } from '../client/client';
import { withExamples } from '../help';
import { declare, valuesOf } from '../operations/command';
import type { Options } from '../options';
import { printJson, printLines, remark } from '../output';

export function inviteCommand(operation: Operation): Command {
  const unnamed = { ...operation, fields: operation.fields.filter(({ name }) => name !== 'name') };
  const command = declare(unnamed).argument('<name>', 'Who they are, as logs will show');
  return withExamples(command, 'invite ana --role reviewer').action(async (name: string, options: Options) => {
    const values = { ...(await valuesOf(unnamed, command)), name };
    const invitation = await new Client(options).call<Invitation>(operation.id, values, options);
    if (options.json) return printJson(invitation);
    printLines([invitation.url]);
    const until = invitation.link_expires_at.slice(0, 10);
    return remark(`It works once, until ${until}. To end that sign-in: sluice token revoke ${invitation.token_id}`);
  });
}
