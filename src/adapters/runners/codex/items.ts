/** How the items of a turn read in a transcript. */
import { called, inWords, noted, returned, said } from '../common/transcript';
import type { RunnerEvent } from '../runner';
import type { Item } from './messages.schema';

function callOf(item: Item): [tool: string, detail: string] | undefined {
  switch (item.type) {
    case 'commandExecution':
      return ['shell', item.command.replace(/^\S*sh -l?c (?:'([^']*)'$)?/, '$1')];
    case 'fileChange':
      return ['edit', item.changes.map(({ path }) => path).join(' ')];
    case 'mcpToolCall':
      return [item.tool, inWords(item.arguments)];
    case 'collabAgentToolCall':
      return [item.tool, item.prompt];
    case 'imageView':
      return ['view', item.path];
    case 'sleep':
      return ['sleep', ''];
    default:
      return undefined;
  }
}

/** Whether the program may be silent until the item is complete. */
export const isCall = (item: Item): boolean => callOf(item) !== undefined || item.type === 'contextCompaction';

export function toldAtStart(item: Item, isSubAgent: boolean): RunnerEvent[] {
  const call = callOf(item);
  return call ? called(...call, isSubAgent) : [];
}

export function toldAtEnd(item: Item, isSubAgent: boolean): RunnerEvent[] {
  if (item.type === 'agentMessage') return said(item.text, isSubAgent);
  if (item.type === 'contextCompaction') return noted('the conversation was compacted');
  if (item.type === 'subAgentActivity') return noted(`sub-agent ${item.agentPath}: ${item.kind}`);
  if (!isCall(item)) return [];
  const verdict = item.exitCode ? `exit code ${item.exitCode}` : item.status.replace('completed', '');
  const parts = [
    verdict,
    item.error?.message,
    item.aggregatedOutput,
    ...(item.result?.content ?? []).map(({ text }) => text),
  ];
  return returned(parts.filter(Boolean).join('\n'), isSubAgent);
}
