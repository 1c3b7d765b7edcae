import { z } from 'zod';
import type { CommandOf } from '../fields.schema';

/** `ticket` names the request that the allowance is spent on. */
export const quotaCommands = {
  spend: z.strictObject({ on: z.enum(['issue', 'comment']), ticket: z.string() }),
  refund: z.strictObject({ ticket: z.string() }),
};
export type QuotaCommand = CommandOf<typeof quotaCommands>;
export type Allowance = z.infer<typeof quotaCommands.spend>['on'];
