import { inboxId } from '../../domain/address';
import type { Refusal } from '../../domain/decision';
import { digest } from '../../domain/digest';
import { tell } from '../../domain/effect';
import { LIMITS } from '../../domain/limits';
import type { Policy } from '../../domain/policy.schema';
import type { AnyCommand, Context, JournalName, Rules } from '../../domain/rules';
import { stepByCommand, stepByItself, type Step } from '../../domain/step';
import { clip } from '../../domain/text';
import type { Instant } from '../../domain/time';
import {
  CONFIGURE_SIGNAL,
  fingerprintOf,
  STATE_FORMAT,
  type EntityKind,
  type Envelope,
  type Journal,
  type Message,
  type Outcome,
  type Start,
  type Verdict,
} from '../protocol';
import { Journals } from './journals';
import { Lanes, type Queue } from './lanes';
import { checkShape } from './shape';
import { Verdicts, type VerdictRow } from './verdicts';

const NOTED_SIGNALS = 20;
const NO_WAITS = digest([]);

export interface RefusedSignal extends Pick<Refusal, 'code' | 'detail'> {
  at: Instant;
  signal: string;
}

/** A workflow's input. The first run has only the `Start`. */
export interface Carried<State> extends Start {
  state?: State;
  verdicts?: VerdictRow[];
  journals?: Record<JournalName, Journal>;
  effects?: Queue;
  refused_signals?: RefusedSignal[];
  /** The digest of what the inbox was last told. */
  waits_reported?: string;
}

export const now = (): Instant => new Date().toISOString();

/** All that a workflow holds. Every method is synchronous, so each command is atomic. */
export class Entity<State, Command extends AnyCommand, Event> {
  state: State | undefined;
  policy: Policy;
  refusedSignals: RefusedSignal[];
  readonly project: string;
  readonly id: string;
  readonly verdicts: Verdicts;
  readonly journals: Journals;
  readonly lanes: Lanes;

  /** These two count from the start of this run. */
  commands = 0;
  cameToRest = false;

  #waitsReported: string;

  constructor(
    readonly kind: EntityKind,
    readonly rules: Rules<State, Command, Event>,
    carried: Carried<State>,
  ) {
    // A plain error fails the task and not the workflow, which resumes once the newer release is back.
    if (carried.format > STATE_FORMAT) {
      throw new Error(
        `this workflow's state has format ${carried.format}, and this release reads up to ${STATE_FORMAT}`,
      );
    }
    this.project = carried.project;
    this.id = carried.id;
    this.policy = carried.policy;
    this.state = carried.state;
    this.verdicts = new Verdicts(carried.verdicts);
    this.journals = new Journals(carried.journals);
    this.lanes = new Lanes(carried.effects);
    this.refusedSignals = carried.refused_signals ?? [];
    this.#waitsReported = carried.waits_reported ?? NO_WAITS;
  }

  carry(): Required<Omit<Carried<State>, 'state'>> & Carried<State> {
    return {
      format: STATE_FORMAT,
      project: this.project,
      id: this.id,
      policy: this.policy,
      state: this.state,
      verdicts: this.verdicts.rows(),
      journals: this.journals.all,
      effects: this.lanes.queue,
      refused_signals: this.refusedSignals,
      waits_reported: this.#waitsReported,
    };
  }

  /** The one handler behind both doors. It never throws at its input. */
  receive(name: string, argument: unknown): Verdict {
    this.commands += 1;
    const malformed = checkShape('envelope', argument);
    if (malformed) return malformed;
    const message: Message = { name, argument: argument as Envelope };
    const { command_id } = message.argument;
    if (command_id === undefined) return this.#obey(message);

    const fingerprint = fingerprintOf(message);
    const earlier = this.verdicts.recall(command_id, fingerprint);
    if (earlier) return earlier;
    const verdict = this.#obey(message);
    this.verdicts.remember(command_id, fingerprint, verdict);
    return verdict;
  }

  /** Nobody waits for a signal's verdict, so a refusal is noted. */
  receiveSignal(name: string, argument: unknown): RefusedSignal | undefined {
    const { refusal } = this.receive(name, argument);
    if (!refusal) return undefined;
    const noted = { at: now(), signal: clip(name, LIMITS.idChars), code: refusal.code, detail: refusal.detail };
    this.refusedSignals = [...this.refusedSignals, noted].slice(-NOTED_SIGNALS);
    return noted;
  }

  record(): object | undefined {
    return this.state && this.rules.record?.(this.state);
  }

  outcomeOf(verdict: Verdict): Outcome {
    return verdict.refusal ? verdict : { ...verdict, record: this.record() };
  }

  /** Takes the steps that are due, and has the inbox told what waits on a person now. */
  catchUp(): void {
    if (this.state !== undefined) this.#take(stepByItself(this.rules, this.state, this.#context()));

    // With one report at a time, the changes that come meanwhile merge into the next.
    const inbox = inboxId(this.project);
    const waits = this.state && this.lanes.isEmpty(inbox) ? this.rules.waits?.(this.state) : undefined;
    if (!waits) return;
    const reported = waits.length === 0 ? NO_WAITS : digest(waits);
    if (reported === this.#waitsReported) return;
    this.#waitsReported = reported;
    this.lanes.add(tell(inbox, 'report', { source: `${this.kind}/${this.id}`, waits }));
  }

  wakeTimes(): Instant[] {
    const due = this.state && this.rules.due?.(this.state, this.policy);
    return [...this.lanes.retryTimes(), ...(due ? [due.at] : [])];
  }

  #obey({ name, argument }: Message): Verdict {
    const { actor, command_id: _id, policy = this.policy, ...body } = argument;
    const misshapen = name === CONFIGURE_SIGNAL ? undefined : checkShape(`${this.kind}.${name}`, body);
    if (misshapen) return misshapen;
    this.policy = policy;
    if (name === CONFIGURE_SIGNAL) return {};

    const existed = this.state !== undefined;
    const step = stepByCommand(this.rules, this.state, { ...body, name, actor } as Command, this.#context());
    if ('refusal' in step) return step;
    this.#take(step);
    return existed || this.state === undefined ? {} : { created: true };
  }

  #take({ state, effects, journal }: Step<State>): void {
    const rested = this.#isAtRest();
    this.state = state;
    this.cameToRest = this.#isAtRest() && (this.cameToRest || !rested);
    for (const effect of effects) this.lanes.add(effect);
    for (const entries of journal) this.journals.append(entries);
  }

  #isAtRest(): boolean {
    return this.state !== undefined && this.rules.atRest?.(this.state) === true;
  }

  #context(): Context {
    return { project: this.project, id: this.id, policy: this.policy, now: now() };
  }
}
