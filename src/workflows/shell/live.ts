import {
  allHandlersFinished,
  CancellationScope,
  condition,
  log,
  makeContinueAsNewFunc,
  rootCause,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { AnyCommand, Listing } from '../../domain/rules';
import { silenceMs, type Message } from '../protocol';
import { Alarm } from './alarm';
import { openDoors } from './doors';
import { now, type Entity } from './entity';
import type { Job } from './lanes';
import { publish } from './listing';
import { Rush } from './rush';
import { activities, perform } from './perform';

/** Far below Temporal's limits: a workflow that left the cache replays its history before it answers. */
const HISTORY_EVENTS = 500;
const HISTORY_BYTES = 4 * 1024 * 1024;
/** A large state takes long to carry on, so it gets longer runs, and more time for a task. */
const STATE_BYTES_PER_EVENT = 2048;
const STATE_BYTES_PER_MS = 1024;
/** Large payloads are in the blob store, so the history's size does not show them. */
const GROWTH_BYTES = 2 * 1024 * 1024;

/** Runs an entity. Cancelling its workflow would end its record, so that only sends it `onCancel`, if anything. */
export function live<State, Command extends AnyCommand, Event>(
  entity: Entity<State, Command, Event>,
  onCancel?: Message,
): Promise<void> {
  const { cancelRequested } = CancellationScope.current();
  return CancellationScope.nonCancellable(() => {
    const execution = new Execution(entity);
    if (onCancel) cancelRequested.catch(() => execution.receive(onCancel));
    return execution.untilContinued();
  });
}

/** One execution of an entity's workflow: all that does not outlast continue-as-new. */
class Execution<State, Command extends AnyCommand, Event> {
  #awake = false;
  #published: Listing | undefined;
  readonly #stateBytesAtStart: number;
  readonly #rush = new Rush();
  readonly #wake = (): void => void (this.#awake = true);
  readonly #alarm = new Alarm(this.#wake);

  constructor(private readonly entity: Entity<State, Command, Event>) {
    this.#published = this.#listing();
    this.#stateBytesAtStart = entity.stateBytes;
    openDoors(entity, (door) => {
      if (door === 'signal') this.#rush.count();
      this.#wake();
    });
  }

  receive({ name, argument }: Message): void {
    this.entity.receiveSignal(name, argument);
    this.#wake();
  }

  async untilContinued(): Promise<void> {
    const { entity } = this;
    let draining = false;
    for (;;) {
      if (entity.isVoid) await condition(allHandlersFinished);
      if (entity.isVoid) return;
      this.#settle();
      if (entity.isOver) return condition(allHandlersFinished);
      if (!draining) for (const job of entity.lanes.take(now())) void this.#do(job);
      // A signal that comes during continue-as-new fails it, and has the whole history replayed. So it waits for a lull.
      const isLong = this.#isLong();
      const isDue = isLong || entity.cameToRest;
      const lull = this.#rush.endsAt();
      const isQuiet = lull <= now();
      draining ||= this.#cannotWait() || (isQuiet && isLong);
      // An effect that is left running is done again by the next run. That is safe, but worth avoiding.
      const canLeave = !entity.lanes.isBusy || workflowInfo().continueAsNewSuggested;
      if (canLeave && (draining || (isDue && isQuiet))) return this.#continueAsNew();
      if (!draining) this.#alarm.setFor([...entity.wakeTimes(), ...(isDue && !isQuiet ? [lull] : [])]);
      await condition(() => this.#awake);
    }
  }

  #settle(): void {
    this.#awake = false;
    this.entity.catchUp();
    const listing = this.#listing();
    publish(this.entity.project, listing, this.#published);
    this.#published = listing;
  }

  #listing(): Listing | undefined {
    const { state, rules } = this.entity;
    return state && rules.listing?.(state);
  }

  async #do(job: Job): Promise<void> {
    const { entity } = this;
    const errand = { id: `${workflowInfo().workflowId}#${job.number}`, policy: entity.policy };
    try {
      const result = await perform(job.effect, errand, entity.journals);
      entity.finish(job, result ?? undefined);
    } catch (error) {
      entity.lanes.postpone(job, now());
      note(`The effect ${job.effect.type} failed, and is tried again at ${job.not_before}`, error);
    }
    this.#wake();
  }

  #isLong(): boolean {
    const { journals, stateBytes } = this.entity;
    return (
      workflowInfo().historyLength > HISTORY_EVENTS + stateBytes / STATE_BYTES_PER_EVENT ||
      journals.addedChars + stateBytes - this.#stateBytesAtStart > GROWTH_BYTES + stateBytes / 4
    );
  }

  #cannotWait(): boolean {
    const { commands, policy } = this.entity;
    const { historySize, continueAsNewSuggested } = workflowInfo();
    return (
      continueAsNewSuggested || historySize > HISTORY_BYTES || commands >= (policy.continue_after_commands ?? Infinity)
    );
  }

  async #continueAsNew(): Promise<never> {
    const { entity } = this;
    await entity.journals
      .seal(activities(entity.policy).sealPage)
      .catch((error: unknown) => note('A journal could not be sealed, and is carried on whole', error));
    await condition(allHandlersFinished);
    this.#settle();
    const { memo, typedSearchAttributes } = workflowInfo();
    const workflowTaskTimeout = Math.ceil(silenceMs(entity.policy) + entity.stateBytes / STATE_BYTES_PER_MS);
    const next = makeContinueAsNewFunc({ memo, typedSearchAttributes, workflowTaskTimeout });
    return next(entity.carry());
  }
}

/** Logs a failure of the world outside. Any other error is a bug, which fails the task until a release mends it. */
function note(message: string, error: unknown): void {
  if (!(error instanceof TemporalFailure)) throw error;
  log.warn(message, { cause: rootCause(error) });
}
