import ms from 'ms';
import { z } from 'zod';
import { Milliseconds } from './policy.schema';

const HOW = 'must be a duration with its unit, such as 500ms, 30s, 15m, 4h or 1d';

/** Reads `15m` as milliseconds. A bare number is refused, as it could mean any unit. */
export const Duration = z
  .string(HOW)
  .regex(/^\d{1,15}(\.\d{1,15})? ?(ms|s|m|h|d)$/, HOW)
  .transform((text) => Math.round(ms(text as ms.StringValue)))
  .pipe(Milliseconds);
