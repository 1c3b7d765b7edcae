import path from 'node:path';
import {
  DefaultLogger,
  makeTelemetryFilterString,
  NativeConnection,
  Runtime,
  Worker,
  type LogEntry,
} from '@temporalio/worker';
import type { Logger } from 'pino';
import { createActivities } from '../activities';
import { templateDocument } from '../documents/template';
import type { Parts } from './parts';
import { mask } from './secrets';
import { dataConverterFor } from './temporal';

/** The build makes it, so no bundler runs at start. */
export const WORKFLOW_BUNDLE = path.join(__dirname, '..', 'workflows.bundle.js');

const LEVELS = { TRACE: 'trace', DEBUG: 'debug', INFO: 'info', WARN: 'warn', ERROR: 'error' } as const;

function forward(log: Logger, { level, message, meta = {} }: LogEntry): void {
  const { sdkComponent, workflowId, workflowExecution, error, ...rest } = meta as Record<string, unknown> & {
    workflowExecution?: { workflowId: string };
  };
  const isOurs = sdkComponent === 'workflow' || sdkComponent === 'activity';
  // Continue-as-new and the worker's own states are routine.
  if (!isOurs && level === 'INFO') return;
  const { taskToken: _token, namespace: _namespace, taskQueue: _queue, ...fields } = rest;
  log[LEVELS[level]]({ workflow_id: workflowId ?? workflowExecution?.workflowId, err: error, ...fields }, message);
}

export interface RunningWorker {
  /** Rejects if the worker fails. */
  ended: Promise<void>;
  stop: () => Promise<void>;
}

export async function startWorker({ cluster, workflows, blobs, reader, secrets, log }: Parts): Promise<RunningWorker> {
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger('INFO', (entry) => forward(log, entry)),
    telemetryOptions: { logging: { filter: makeTelemetryFilterString({ core: 'WARN', other: 'ERROR' }), forward: {} } },
  });
  const connection = await NativeConnection.connect(cluster.connectionOptions);
  const worker = await Worker.create({
    connection,
    namespace: cluster.namespace,
    taskQueue: workflows.taskQueue,
    workflowBundle: { codePath: WORKFLOW_BUNDLE },
    dataConverter: dataConverterFor(blobs),
    activities: createActivities({
      blobs,
      reader,
      workflows,
      planner: { write: (brief) => Promise.resolve(templateDocument(brief)) },
      mask: (text) => mask(secrets, text),
    }),
    maxCachedWorkflows: 1000,
    // After a worker dies, its workflows wait this long for it before another takes them.
    stickyQueueScheduleToStartTimeout: '1s',
    maxHeartbeatThrottleInterval: '500ms',
    shutdownGraceTime: '3s',
  });
  const ended = worker.run();
  return {
    ended,
    async stop() {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      await ended;
    },
  };
}
