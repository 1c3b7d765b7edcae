/** Keys for repositories, builders and webhooks. They are checked, and Sluice says that it does not act on them. */
import { z } from 'zod';
import { ROLES } from '../../domain/actor';
import { Duration } from '../../domain/duration.schema';
import { Id, Name } from '../../domain/fields.schema';
import { Count, optional, Variable } from './fields';

const Words = z.array(z.string().min(1));

const Repository = z.strictObject({
  url: z.string().min(1),
  ...optional({
    kind: z.enum(['git', 'gitea', 'forgejo', 'github']),
    token_env: Variable,
    webhook_secret_env: Variable,
    poll: Duration,
    merge_method: z.enum(['merge', 'squash', 'rebase']),
    people: z.record(z.string(), z.strictObject({ name: Name, role: z.enum(ROLES) })),
  }),
});

export const RESERVED_IN_PROJECT = optional({
  repository: Repository,
  webhooks: z.array(z.strictObject({ url: z.url('must be an address'), secret_env: Variable })),
});

export const RESERVED_IN_EXECUTION = optional({
  builders: z.array(Id),
  reviewer: Id,
  setup: Words,
  checks: Words,
  env: z.array(Variable),
  statuses: Words,
  status_wait: Duration,
  timeout: Duration,
  merge: z.enum(['manual', 'auto']),
  concurrency: Count.min(1),
});
