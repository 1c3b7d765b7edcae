/** The commands on one issue that do more than send a request. */
import { Option, type Command } from 'commander';
import type { IssueRecord } from '../../domain/issue/record.schema';
import type { Operation } from '../client/catalog';
import { Client } from '../client/client';
import { Failure } from '../errors';
import { newCommand, withExamples } from '../help';
import { declare, valuesOf, withOptional } from '../operations/command';
import { withCommonOptions, type Options } from '../options';
import { remark } from '../output';
import { issueSteps, tryInstead } from '../views/next';
import { present } from '../views/present';
import { watchIssue } from '../watching/issue';

export function issueWatchCommand(): Command {
  const command = newCommand(
    'watch',
    "Show an issue's steps and its log as they advance",
    'It stops where a person is needed, or the issue has merged or is closed.',
  ).argument('<id>', "The issue's id");
  withExamples(withCommonOptions(command), 'issue watch 3f9a1c2e');
  return command.action((id: string, options: Options) => watchIssue(new Client(options), id, options));
}

async function submittedHead(client: Client, id: string, options: Options): Promise<string> {
  const issue = await client.call<IssueRecord>('issue.show', { id });
  if (issue.state === 'in_review' && issue.submission) return issue.submission.commit;
  throw new Failure(`nothing waits for review: issue ${id} is ${issue.state}${tryInstead(issueSteps(issue), options)}`);
}

/** Left unsaid, the head is the commit that is submitted now. */
function headCommand(original: Operation, doing: string, examples: string[]): Command {
  const operation = withOptional(original, { head: 'The commit that you looked at, by default the submitted one' });
  const command = withExamples(declare(operation), ...examples);

  return command.action(async (id: string, options: Options & { head?: string; watch?: boolean }) => {
    const values = await valuesOf(operation, command);
    const client = new Client(options);
    const head = options.head ?? (await submittedHead(client, id, options));
    remark(`${doing} issue ${id} at commit ${head}.`);
    const issue = await client.call(operation.id, { ...values, head }, options);
    await (options.watch ? watchIssue(client, id, options) : present(operation, issue, options));
  });
}

export const issueApproveCommand = (operation: Operation): Command =>
  headCommand(operation, 'Approving', [
    'issue approve 3f9a1c2e',
    'issue approve 3f9a1c2e --head "$(git rev-parse HEAD)"',
  ]);

export const mergeCommand = (operation: Operation): Command =>
  headCommand(operation, 'Merging', [
    'issue merge 3f9a1c2e --watch',
    'issue merge 3f9a1c2e --head "$(git rev-parse HEAD)" --commit "$(git rev-parse main)"',
  ]).addOption(new Option('--watch', 'Then follow it, until it has merged or a person is needed').conflicts('wait'));
