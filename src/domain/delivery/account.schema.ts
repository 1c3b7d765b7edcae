import { z } from 'zod';

/** The first of the files that a merge changed, and how many there are. */
export const Changes = z.strictObject({ files: z.array(z.string()), count: z.int() });
export type Changes = z.infer<typeof Changes>;

/** What a merge delivered, for the demand's closing documents. `checks` are those that passed on it. */
export const Account = Changes.extend({ checks: z.array(z.string()) });
export type Account = z.infer<typeof Account>;
