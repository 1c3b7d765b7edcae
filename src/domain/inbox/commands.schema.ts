import { z } from 'zod';
import { Id, Time, type CommandOf } from '../fields.schema';

export const Wait = z.strictObject({
  kind: z.enum([
    'approval',
    'document',
    'error',
    'paused',
    'execution',
    'dependency_closed',
    'unassigned',
    'plan_changed',
    'stalled',
  ]),
  subject: Id.describe('The id of the demand or issue'),
  subject_kind: z.enum(['demand', 'issue']),
  title: z.string(),
  detail: z.string().describe('What a person is asked to do'),
  since: Time,
  reminded_at: Time.optional(),
});
export type Wait = z.infer<typeof Wait>;

export const inboxCommands = {
  /** Replaces all that `source`, a workflow id, reported before. */
  report: z.strictObject({ source: z.string(), waits: z.array(Wait) }),
};
export type InboxCommand = CommandOf<typeof inboxCommands>;
