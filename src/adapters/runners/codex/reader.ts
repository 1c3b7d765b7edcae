/** Turns what one app server says into events. */
import type { Conversation } from '../common/conversation';
import { Gauges } from '../common/gauges';
import { parsed } from '../common/json';
import { noted, stray } from '../common/transcript';
import type { RunnerEvent } from '../runner';
import { isCall, toldAtEnd, toldAtStart } from './items';
import { type Failure, type Item, Message, type Notice } from './messages.schema';
import type { Meter } from './meter';

const KINDS = new Map<string | number | undefined, 'auth' | 'limit'>([
  [401, 'auth'],
  ['unauthorized', 'auth'],
  [429, 'limit'],
  ['usageLimitExceeded', 'limit'],
  ['rateLimitExceeded', 'limit'],
]);

function kindOf({ codexErrorInfo: info, message }: Failure): 'auth' | 'limit' | 'error' {
  // Codex calls an account with no credit a usage limit too, but no wait mends that.
  if (/^quota exceeded/i.test(message)) return 'error';
  return KINDS.get(typeof info === 'object' ? Object.values(info)[0]?.httpStatusCode : info) ?? 'error';
}

export interface Listener {
  onThread(conversation: Conversation): void;
  onFirstReply(conversation: Conversation): void;
}

export class CodexReader {
  /** The thread of each open call. */
  readonly #open = new Map<string, string>();
  readonly #gauges = new Gauges();
  #main: Conversation | undefined;
  #resets_at: string | undefined;
  #lastMessage = '';
  #hasReplied = false;
  #hasEnded = false;

  constructor(
    private readonly meter: Meter,
    private readonly listener: Listener,
  ) {}

  read(line: string): RunnerEvent[] {
    const message = parsed(Message, line);
    if (!message) return stray(line);
    if ('error' in message) return this.#end({ type: 'error', detail: message.error.message });
    if ('result' in message) {
      this.#main ??= { id: message.result.thread.id, file: message.result.thread.path };
      this.listener.onThread(this.#main);
      return [];
    }
    const events = this.#eventsOf(message);
    // Usage goes first, as whoever reads a limit or an error may stop there.
    return [...this.#changes(), ...events];
  }

  async poll(): Promise<RunnerEvent[]> {
    await this.meter.readFile();
    return this.#changes();
  }

  #changes(): RunnerEvent[] {
    return this.#gauges.changes(this.meter.total, this.#open.size);
  }

  #eventsOf({ method, params }: Notice): RunnerEvent[] {
    switch (method) {
      case 'turn/started':
        this.meter.begin(params.turn.id);
        return [];
      case 'thread/tokenUsage/updated':
        this.meter.count(params);
        return [];
      case 'account/rateLimits/updated': {
        const full = Object.values(params.rateLimits).filter((window) => window && window.usedPercent >= 100);
        this.#resets_at = full
          .flatMap((window) => window?.resetsAt ?? [])
          .sort()
          .at(-1);
        return [];
      }
      case 'item/started':
        return this.#started(params.threadId, params.item);
      case 'item/completed':
        return this.#completed(params.threadId, params.item);
      case 'error':
        return params.willRetry ? this.#retrying(params.error) : [];
      case 'turn/completed':
        for (const [call, thread] of this.#open) if (thread === params.threadId) this.#open.delete(call);
        return this.#turnEnded(params.threadId, params.turn.status, params.turn.error);
    }
  }

  #started(thread: string, item: Item): RunnerEvent[] {
    if (this.#main && !this.#hasReplied && item.type !== 'userMessage') {
      this.#hasReplied = true;
      this.listener.onFirstReply(this.#main);
    }
    if (isCall(item)) this.#open.set(item.id, thread);
    return toldAtStart(item, thread !== this.#main?.id);
  }

  #completed(thread: string, item: Item): RunnerEvent[] {
    const isSubAgent = thread !== this.#main?.id;
    this.#open.delete(item.id);
    if (item.type === 'agentMessage' && !isSubAgent) this.#lastMessage = item.text;
    return toldAtEnd(item, isSubAgent);
  }

  /**
   * Codex has already tried to renew a refused login. After a 429 it sleeps for as long as the provider says, in
   * silence, and Sluice waits better. A limit inside a stream has no status, and passes in seconds.
   */
  #retrying(failure: Failure): RunnerEvent[] {
    if (typeof failure.codexErrorInfo === 'object' && kindOf(failure) !== 'error') return this.#failed(failure);
    return noted(
      `the request to the model failed (${failure.additionalDetails || failure.message}), and is tried again`,
    );
  }

  #turnEnded(thread: string, status: string, failure: Failure | undefined): RunnerEvent[] {
    if (thread !== this.#main?.id) return failure ? noted(`a sub-agent failed: ${failure.message}`) : [];
    if (failure) return this.#failed(failure);
    if (status !== 'completed') return this.#end({ type: 'error', detail: `codex's turn ended as ${status}` });
    return this.#lastMessage === '' ? [] : this.#end({ type: 'answer', text: this.#lastMessage });
  }

  #failed(failure: Failure): RunnerEvent[] {
    const [type, detail] = [kindOf(failure), failure.additionalDetails || failure.message];
    const events = this.#end(type === 'limit' ? { type, resets_at: this.#resets_at } : { type, detail });
    return events.length === 0 ? [] : [...noted(detail), ...events];
  }

  #end(event: RunnerEvent): RunnerEvent[] {
    if (this.#hasEnded) return [];
    this.#hasEnded = true;
    return [event];
  }
}
