/** The worker's end of the launcher, which is started when it is first needed and keeps no process from ending. */
import { fork, type ChildProcess } from 'node:child_process';
import path from 'node:path';
import type { Launch, Launched } from './launcher';

const PROGRAM = path.join(__dirname, '..', '..', '..', 'dist', 'adapters', 'git', 'launcher.js');

export class Launcher {
  readonly #waiting = new Map<number, (launched: Launched) => void>();
  #child?: ChildProcess;
  #launches = 0;

  launch(launch: Omit<Launch, 'id'>): Promise<Launched> {
    const child = (this.#child ??= this.#start());
    const id = ++this.#launches;
    child.ref();
    child.channel?.ref();
    child.send({ ...launch, id }, () => undefined);
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  #start(): ChildProcess {
    const child = fork(PROGRAM, {
      cwd: '/',
      env: {},
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const lose = (): void => {
      if (this.#child !== child) return;
      this.#child = undefined;
      for (const id of this.#waiting.keys()) this.#settle({ id, code: 'its launcher ended', stdout: '', stderr: '' });
    };
    return child
      .on('message', (launched: Launched) => this.#settle(launched))
      .on('error', lose)
      .on('exit', lose);
  }

  #settle(launched: Launched): void {
    this.#waiting.get(launched.id)?.(launched);
    this.#waiting.delete(launched.id);
    if (this.#waiting.size > 0) return;
    this.#child?.unref();
    this.#child?.channel?.unref();
  }
}
