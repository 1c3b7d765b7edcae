/** Any program. It has no login and no conversation, and two shapes of printed line are events. */
import { z } from 'zod';
import type { Runner, RunnerEvent } from './runner';

const Tokens = z
  .number()
  .min(0)
  .transform((count) => Math.min(Math.ceil(count), Number.MAX_SAFE_INTEGER))
  .catch(0);

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('usage'), input_tokens: Tokens, output_tokens: Tokens, cache_read_tokens: Tokens }),
  z.object({ type: z.literal('limit'), resets_at: z.string().optional().catch(undefined) }),
]);

function eventIn(line: string): z.infer<typeof Event> | undefined {
  if (!/^\s*{.*"(usage|limit)"/.test(line)) return undefined;
  try {
    return Event.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function read(line: string): RunnerEvent[] {
  const event = eventIn(line);
  if (!event) return [{ type: 'answer', text: `${line}\n` }];
  if (event.type === 'limit') return [event];
  const { type, ...usage } = event;
  return [{ type, usage }];
}

export const commandRunner: Runner = {
  traits: { refusesCommands: false, hasSubAgents: false, hasTools: false },
  login: () => ({ variables: {}, secrets: [], hosts: [], paths: [] }),
  remembers: () => Promise.resolve(false),
  launch: ({ agent }, turn) =>
    Promise.resolve({
      command: agent.command,
      variables: {},
      input: 'prompt' in turn ? turn.prompt : '',
      isVerbatim: true,
      read,
    }),
};
