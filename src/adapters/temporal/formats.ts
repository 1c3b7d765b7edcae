/** Which release's code an execution runs on. Its memo says so, and is read with no worker. */
import { payloadConverter } from '../../workflows/payload-converter';
import { ENTITY_KINDS, STATE_FORMAT } from '../../workflows/protocol';
import { listed, quoted, type Listed } from './histories';
import type { Workflows } from './workflows';

/** Takes the memo as the server gives it. Format 1 wrote none there. */
export function formatIn(memo: Listed['memo']): number {
  return payloadConverter.fromPayload<number | undefined>(memo?.fields?.format ?? {}) ?? 1;
}

/** The ids of the open entities that are on an earlier release's code, as far as the lists know. */
export async function oldEntities({ client, taskQueue }: Workflows): Promise<string[]> {
  const types = `WorkflowType IN (${ENTITY_KINDS.map(quoted).join(', ')})`;
  const ids = new Set<string>();
  const query = `${types} AND ExecutionStatus = 'Running' AND TaskQueue = ${quoted(taskQueue)}`;
  for await (const { workflowId, memo } of listed(client, query))
    if (formatIn(memo) < STATE_FORMAT) ids.add(workflowId);
  return [...ids];
}
