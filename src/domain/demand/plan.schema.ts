import { z } from 'zod';
import { IssueState } from '../issue/record.schema';

export const PlanRecord = z.object({
  tasks: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      done: z.boolean().describe('The task list itself says so'),
      depends_on: z
        .array(z.string())
        .describe(
          'The tasks that must merge first, resolved: a box stands for the tasks under it, and a very large plan leaves out those that another implies',
        ),
      issue: z.string().optional().describe('Once the plan is executed'),
      state: IssueState.optional(),
      pr: z.int().optional(),
      pr_url: z.string().optional().describe("The pull request's address, where the forge gave one"),
      merge_commit: z.string().optional(),
    }),
  ),
  requirements: z.array(
    z.object({
      id: z.string(),
      tasks: z.array(z.string()),
      issues: z.array(z.string()),
      pull_requests: z.array(z.int()),
      commits: z.array(z.string()),
    }),
  ),
});
export type PlanRecord = z.infer<typeof PlanRecord>;
