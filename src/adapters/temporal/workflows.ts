import {
  isGrpcServiceError,
  QueryNotRegisteredError,
  ServiceError,
  WithStartWorkflowOperation,
  WorkflowNotFoundError,
  type Client,
  type WorkflowStartOptions,
} from '@temporalio/client';
import { boardId, inboxId, quotaId, workflowId, type Address } from '../../domain/address';
import type { Policy } from '../../domain/policy.schema';
import {
  COMMANDS_UPDATE,
  silenceMs,
  STATE_FORMAT,
  type EntityKind,
  type Message,
  type Outcome,
  type Start,
} from '../../workflows/protocol';

/** One entity's workflow. A quota's `id` is the agent's name. */
export interface Target extends Address {
  kind: EntityKind;
}

export const inboxTarget = (project: string): Target => ({ kind: 'inbox', project, id: project });

export const boardTarget = (project: string): Target => ({ kind: 'board', project, id: project });

export function workflowIdOf(target: Target): string {
  if (target.kind === 'board') return boardId(target.project);
  if (target.kind === 'inbox') return inboxId(target.project);
  return target.kind === 'quota' ? quotaId(target.id) : workflowId(target.kind, target);
}

export function ignoreNotFound(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
  return undefined;
}

/** Temporal or its worker gave no answer, as opposed to a fault in Sluice. */
export const isUnanswered = (error: unknown): boolean =>
  error instanceof ServiceError || error instanceof QueryNotRegisteredError || isGrpcServiceError(error);

/** Temporal's calls, for entities. Where a call takes `startWith`, it starts a missing workflow under that policy. */
export class Workflows {
  constructor(
    readonly client: Client,
    readonly taskQueue: string,
  ) {}

  /** Gives up on every call that `calls` makes once `ms` have passed. */
  within<Result>(ms: number, calls: () => Promise<Result>): Promise<Result> {
    return this.client.withDeadline(Date.now() + ms, calls);
  }

  async start(target: Target, policy: Policy): Promise<void> {
    await this.client.workflow.start(target.kind, this.#startOptions(target, policy));
  }

  /** Gives `false` where there is no such workflow. */
  async signal(target: Target, { name, argument }: Message, startWith?: Policy): Promise<boolean> {
    const { workflow } = this.client;
    const sent = startWith
      ? workflow.signalWithStart(target.kind, {
          ...this.#startOptions(target, startWith),
          signal: name,
          signalArgs: [argument],
        })
      : workflow.getHandle(workflowIdOf(target)).signal(name, argument);
    return (await sent.then(() => true, ignoreNotFound)) ?? false;
  }

  /** Gives the outcomes of the first messages, or `undefined` where there is no such workflow. */
  update(target: Target, messages: Message[], startWith?: Policy): Promise<Outcome[] | undefined> {
    const { workflow } = this.client;
    const args: [Message[]] = [messages];
    if (!startWith) {
      const handle = workflow.getHandle(workflowIdOf(target));
      return handle.executeUpdate<Outcome[], typeof args>(COMMANDS_UPDATE, { args }).catch(ignoreNotFound);
    }
    const startWorkflowOperation = new WithStartWorkflowOperation(target.kind, this.#startOptions(target, startWith));
    return workflow.executeUpdateWithStart(COMMANDS_UPDATE, { args, startWorkflowOperation });
  }

  /** Gives `undefined` where there is no such workflow, or it has no record. */
  query<Answer>(target: Target, name: string, ...args: unknown[]): Promise<Answer | undefined> {
    const handle = this.client.workflow.getHandle(workflowIdOf(target));
    return handle.query<Answer | undefined, unknown[]>(name, ...args).catch(ignoreNotFound);
  }

  #startOptions(target: Target, policy: Policy): WorkflowStartOptions & { workflowIdConflictPolicy: 'USE_EXISTING' } {
    const start: Start = { format: STATE_FORMAT, project: target.project, id: target.id, policy };
    return {
      workflowId: workflowIdOf(target),
      workflowIdConflictPolicy: 'USE_EXISTING',
      taskQueue: this.taskQueue,
      workflowTaskTimeout: silenceMs(policy),
      args: [start],
    };
  }
}
