/**
 * One life of an agent's process. An activity ends with the execution that scheduled it, so it is in a workflow of its
 * own, and the run is free to continue as new while its agent works.
 */
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  ActivityFailure,
  CancellationScope,
  getExternalWorkflowHandle,
  isCancellation,
  proxyActivities,
  rootCause,
  startChild,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { SLUICE } from '../domain/actor';
import { workflowId } from '../domain/address';
import { LIMITS } from '../domain/limits';
import type { Exit, Progress } from '../domain/run/order.schema';
import { NO_USAGE } from '../domain/run/usage';
import { agentQueue, shiftSilenceMs, silenceMs, type AgentActivities, type Shift } from './protocol';

export async function shift(input: Shift): Promise<void> {
  // The run starts the next shift, since only it knows whether there is to be one.
  const { runAgent } = proxyActivities<AgentActivities>({
    taskQueue: agentQueue(workflowInfo().taskQueue),
    startToCloseTimeout: LIMITS.durationMs,
    heartbeatTimeout: shiftSilenceMs(input.policy),
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    retry: { maximumAttempts: 1 },
  });
  const report = await runAgent(input).catch((error: unknown) => unreported(input, error));
  const run = getExternalWorkflowHandle(workflowId('run', input.run));
  await CancellationScope.nonCancellable(() => run.signal('report_exit', { ...report, actor: SLUICE })).catch(
    () => undefined, // The run has ended without this shift
  );
}

function unreported({ shift }: Shift, error: unknown): Progress & { exit: Exit } {
  const timeout = error instanceof ActivityFailure && error.cause instanceof TimeoutFailure ? error.cause : undefined;
  const progress = (timeout?.lastHeartbeatDetails as Progress | undefined) ?? { shift, usage: NO_USAGE, elapsed_ms: 0 };
  if (timeout || isCancellation(error)) return { ...progress, exit: { cause: 'lost' } };
  return { ...progress, exit: { cause: 'crashed', detail: `Sluice's worker failed: ${rootCause(error)}` } };
}

/** Safe to repeat. */
export async function startShift(input: Shift): Promise<void> {
  try {
    await startChild(shift, {
      workflowId: `shift/${input.run.project}/${input.run.id}/${input.shift}`,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      parentClosePolicy: 'ABANDON',
      workflowTaskTimeout: silenceMs(input.policy),
      args: [input],
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}
