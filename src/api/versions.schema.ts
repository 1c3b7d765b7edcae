import { z } from 'zod';

type List = 'demands' | 'issues' | 'runs';

/** Something that can be watched, by its path below the project. */
export type Topic = 'inbox' | 'board' | List | `${List}${'/' | ':'}${string}`;

const TOPIC = /^(inbox|board|(demands|issues|runs)(\/[\w.-]{1,100})?|(demands|issues):[a-z_]{1,30})$/;

const CHOICES = 'inbox, board, demands, issues, runs, those in one state as issues:STATE, or one record as demands/ID';

export const MOST_TOPICS = 20;

export const Topics = z
  .string()
  .transform((text) => text.split(','))
  .refine((topics) => topics.length <= MOST_TOPICS, `must name at most ${MOST_TOPICS}`)
  .refine((topics) => topics.every((topic) => TOPIC.test(topic)), `must name ${CHOICES}`)
  .transform((topics) => topics as Topic[])
  .describe(`With commas between: ${CHOICES}`);

export const VersionsReply = z.object({ versions: z.record(z.string(), z.string()) });
export type VersionsReply = z.infer<typeof VersionsReply>;
