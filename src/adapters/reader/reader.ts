import { once } from 'node:events';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { takingTurns } from '../turns';
import { perform, type Job, type Readings } from './readings';

/** A shorter text is read in less time than a thread takes to start. */
const ASIDE_CHARS = 32 * 1024;

/** Reads long documents on another thread, one at a time. One can take seconds, which requests and heartbeats do not have. */
export class Reader {
  readonly #inTurn = takingTurns();

  async read<Name extends keyof Readings>(
    reading: Name,
    ...args: Parameters<Readings[Name]>
  ): Promise<ReturnType<Readings[Name]>> {
    const job: Job = { reading, args };
    const result = (job.args.at(-1) ?? '').length < ASIDE_CHARS ? perform(job) : await this.#aside(job);
    return result as ReturnType<Readings[Name]>;
  }

  #aside(job: Job): Promise<unknown> {
    return this.#inTurn(async () => {
      const thread = new Worker(path.join(__dirname, 'thread.js'), { workerData: job });
      return (await once(thread, 'message'))[0] as unknown;
    });
  }
}
