/** Runs a project's set-up or its checks: shell lines, in the worktree, under a keeper and in the sandbox, as agents are. */
import { Context } from '@temporalio/activity';
import type { Readable } from 'node:stream';
import { KeptProcess } from '../../adapters/process/kept';
import { howItExited, type Farewell } from '../../adapters/process/messages';
import { SANDBOX_REMEDY } from '../../adapters/sandbox/confinement';
import { ForgeError } from '../../adapters/forges/forge';
import { durationOf } from '../../domain/duration';
import type { Worktree } from '../../domain/run/order.schema';
import { agentVariables, confinementOfLines, keeperVariables } from '../site/boundary';
import { repeat } from '../site/repeat';
import type { Scene } from './scene';

const TAIL_CHARS = 8000;
const WATCH_MS = 200;

/** The chore was called off, or its worker is going. Nothing can be said of the lines. */
export class Cut extends Error {}

/** Stops at the first line that fails, and says how it did, with the end of its output. */
export async function runLines(scene: Scene, worktree: Worktree, lines: string[]): Promise<string | undefined> {
  await scene.premises.make(worktree);
  for (const line of lines) {
    const { how, tail } = await runLine(scene, worktree, line);
    if (how !== undefined)
      return `\`${line}\` ${how}.${tail.trim() === '' ? ' It printed nothing.' : ` The end of its output:\n\n${tail}`}`;
  }
  return undefined;
}

async function runLine(scene: Scene, worktree: Worktree, line: string): Promise<{ how?: string; tail: string }> {
  const { site, repository, premises, lease, issue, delivery } = scene;
  const job = {
    command: ['/bin/sh', '-c', line],
    folder: worktree.path,
    variables: { ...agentVariables(site, repository, premises, worktree), SLUICE_ISSUE: issue.id },
    mark: premises.markOf(scene.job),
    sandbox: confinementOfLines(site, premises, worktree),
  };
  const kept = await KeptProcess.start({
    job,
    input: '',
    leaseUntil: lease.until,
    scratch: premises.notes,
    variables: keeperVariables(site, premises),
  });
  const deadline = performance.now() + delivery.timeout_ms;
  const { cancellationSignal } = Context.current();
  const isCut = (): boolean => cancellationSignal.aborted || lease.isRevoked;
  const stop = repeat(WATCH_MS, () =>
    isCut() || performance.now() > deadline ? kept.kill() : kept.lease(lease.until),
  );

  let tail = '';
  async function read(pipe: Readable): Promise<void> {
    const mask = site.masking.stream();
    for await (const piece of pipe as AsyncIterable<string>) tail = (tail + mask(piece)).slice(-TAIL_CHARS);
    tail += mask();
  }
  const [farewell] = await Promise.all([kept.ended, read(kept.stdout), read(kept.stderr)]).finally(stop);
  if (isCut()) throw new Cut();
  return { how: howItFailed(farewell, tail, delivery.timeout_ms), tail };
}

function howItFailed(farewell: Farewell, tail: string, timeoutMs: number): string | undefined {
  switch (farewell.type) {
    case 'exited':
      return farewell.code === 0 ? undefined : howItExited(farewell);
    case 'killed':
      return `had not ended after ${durationOf(timeoutMs)} (execution.timeout), and was killed`;
    case 'lapsed':
      throw new Cut();
    case 'not_started':
      throw new Error(`A shell could not be started: ${farewell.detail}`);
    case 'no_sandbox':
      throw new ForgeError(
        'refused',
        `There is no sandbox for the set-up and the checks (${tail.trim() || farewell.detail}). ${SANDBOX_REMEDY}`,
      );
  }
}
