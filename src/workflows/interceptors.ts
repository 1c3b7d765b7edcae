import type { WorkflowInterceptors, WorkflowInternalsInterceptor } from '@temporalio/workflow';
import { failLateQueries } from './late-queries';
import { unreserved, witnessInterceptors } from './witness';

const renameReserved: WorkflowInternalsInterceptor = {
  activate(input, next) {
    for (const { signalWorkflow: signal } of input.activation.jobs ?? []) {
      if (signal?.signalName) signal.signalName = unreserved(signal.signalName);
    }
    next(input);
  },
};

export function interceptors(): WorkflowInterceptors {
  const { internals = [], ...others } = witnessInterceptors();
  return { ...others, internals: [failLateQueries(), renameReserved, ...internals] };
}
