/**
 * A small process between a worker and an agent, in a session of its own. It outlives a worker that is killed, with its
 * group too, sees its channel close, and kills all that the agent started. It does the same for a worker that hangs.
 */
import { spawn, type ChildProcess } from 'node:child_process';
import { kill, killAll } from './descendants';
import { newSocketFolder, removeFolder } from './leftovers';
import type { Farewell, Job, ToKeeper } from './messages';

let mark: number | undefined;
let child: ChildProcess | undefined;
let lease: NodeJS.Timeout | undefined;
let tidy: (() => Promise<void>) | undefined;
let sockets: string | undefined;
let isEnding = false;

async function end(farewell: Farewell): Promise<void> {
  if (isEnding) return;
  isEnding = true;
  await killAll(mark === undefined ? [] : [mark], process.pid);
  if (child?.pid !== undefined) kill(-child.pid);
  await tidy?.().catch(() => undefined);
  if (sockets !== undefined) await removeFolder(sockets);
  process.send?.(farewell, () => process.exit());
}

async function start(job: Job): Promise<void> {
  const { folder: cwd, sandbox } = job;
  if (isEnding) return undefined;
  mark = job.mark;
  if (sandbox) process.env.TMPDIR = sockets = newSocketFolder(mark);
  const confined = sandbox && (await (await import('../sandbox/confine.js')).confine(job.command, sandbox));
  if (confined && 'missing' in confined) return end({ type: 'no_sandbox', detail: confined.missing });
  if (isEnding) return undefined;
  tidy = confined?.tidy;
  const [program = '', ...args] = confined?.command ?? job.command;
  const env = { ...job.variables, ...confined?.variables };
  child = spawn(program, args, { cwd, env, detached: true, stdio: [0, 1, 2, ...(confined ? ['pipe' as const] : [])] });
  // The sandbox's first process writes there once it is inside.
  const entry = child.stdio[3];
  const entered = new Promise<boolean>((resolve) =>
    entry ? entry.once('data', () => resolve(true)).once('close', () => resolve(false)) : resolve(true),
  );
  child.once('error', ({ message }) => void end({ type: 'not_started', detail: message }));
  child.once('exit', (code, signal) => {
    const detail = 'it could not be entered';
    void entered.then((isIn) => end(isIn ? { type: 'exited', code, signal } : { type: 'no_sandbox', detail }));
  });
  return undefined;
}

process.on('message', (message: ToKeeper) => {
  if (message.type === 'start')
    start(message.job).catch((error: Error) => end({ type: 'not_started', detail: error.message }));
  else if (message.type === 'kill') void end({ type: 'killed' });
  else {
    clearTimeout(lease);
    lease = setTimeout(() => void end({ type: 'lapsed' }), message.until - Date.now());
  }
});
process.on('disconnect', () => void end({ type: 'lapsed' }));
// A service manager sends this to every process at once. The worker says when the agent has had its moment to save.
process.on('SIGTERM', () => undefined);
