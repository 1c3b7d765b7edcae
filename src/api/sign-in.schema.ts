import { z } from 'zod';

export const SIGN_IN_PATH = '/v1/session';

/** A request counts its cookie only with this header, which a page of another origin cannot send. */
export const CONSOLE_HEADER = 'Sluice-Console';

export const SignIn = z.union(
  [
    z.strictObject({ invite: z.string().describe('What follows # in an invite link') }),
    z.strictObject({ token: z.string().trim() }),
  ],
  'must have exactly one of invite and token',
);
export type SignIn = z.infer<typeof SignIn>;
