import type { WorkflowInterceptors } from '@temporalio/workflow';

/** The SDK fails the workflow task on a signal whose name it reserves. Renamed, it is refused like any unknown one. */
export const interceptors = (): WorkflowInterceptors => ({
  internals: [
    {
      activate(input, next) {
        for (const { signalWorkflow: signal } of input.activation.jobs ?? []) {
          if (signal?.signalName?.startsWith('__')) signal.signalName = `reserved:${signal.signalName}`;
        }
        next(input);
      },
    },
  ],
});
