/** Makes a commit of what the builders left, as they left it, or says why it must not be pushed. */
import { inspect, pushLfsContent, type Findings } from '../../adapters/git/outgoing';
import type { Memo } from '../../adapters/git/workplace';
import { inert, roundMessage } from '../../documents/forge-texts';
import type { PushWork } from '../../domain/delivery/chores';
import { mayCommit } from '../../domain/run/boundary';
import { clip } from '../../domain/text';
import type { Scene } from './scene';

const NAMED_FAULTS = 10;
const FAULT_CHARS = 700;

/** An agent's own commits, the newest first. */
interface Granted {
  head: string;
  commits: string[];
  /** A message mentions a person or an issue, so only their files are kept. */
  isSquashed: boolean;
}

/** A commit is in the clone, with its LFS content uploaded, and is the worktree's HEAD. */
export async function commitWork(
  scene: Scene,
  { round, builders }: PushWork,
  memo: Memo,
  baseRef: string,
): Promise<{ commit: string } | { detail: string }> {
  const { site, workplace, issue } = scene;
  const { checkout } = workplace;
  const { own } = checkout;
  const { merging } = memo;
  const bases = [memo.commit, ...(merging ? [merging.commit] : [])];
  const base = await workplace.clone.run(['rev-parse', '--verify', baseRef]);
  const isGranted = builders.flatMap((name) => site.agents.get(name) ?? []).some(mayCommit);
  const granted = isGranted ? await grantedCommits(scene, memo, [...bases, base]) : undefined;
  const kept = granted?.isSquashed ? undefined : granted;
  const parent = kept?.head ?? memo.commit;
  const given = merging?.tree ?? memo.commit;
  const { tree, files, faults } = await workplace.snapshot({
    start: granted?.head ?? given,
    given,
    setUp: memo.set_up,
  });

  const isSame = !merging && files.length === 0 && !granted?.isSquashed;
  const commit = isSame
    ? parent
    : await own.commit(tree, [parent, ...bases.slice(1)], roundMessage(issue, round, builders));
  const agents = kept?.commits ?? [];
  const commits = [...(isSame ? [] : [commit]), ...agents];
  const findings: Findings =
    commits.length > 0
      ? await inspect(checkout, { commits, agents, bases: [...bases, base] }, site.masking.named)
      : { faults: [], lfsIds: [] };
  const all = [...findings.faults, ...faults];
  if (all.length > 0) {
    // The next round could not take a secret out of a commit, as HEAD may only move forward.
    if (granted) await workplace.pointAt(memo.commit);
    return { detail: feedback(scene, all, granted !== undefined) };
  }

  if (commit !== memo.commit) {
    await pushLfsContent(checkout, findings.lfsIds);
    await workplace.publish(commit);
  }
  await workplace.pointAt(commit, commit);
  await workplace.remember({ ...memo, commit, merging: undefined });
  return { commit };
}

async function grantedCommits({ workplace }: Scene, memo: Memo, bases: string[]): Promise<Granted | undefined> {
  const head = await workplace.importCommits(memo.commit);
  if (head === undefined) return undefined;
  const { own } = workplace.checkout;
  const range = [head, '--not', ...bases];
  const [commits, messages] = await Promise.all([
    own.run(['rev-list', ...range]),
    own.run(['log', '--format=%B', ...range]),
  ]);
  const prose = messages.replace(/<\S+@\S+>/g, '');
  return { head, commits: commits.split('\n').filter(Boolean), isSquashed: inert(prose) !== prose };
}

function feedback({ site }: Scene, faults: string[], hadCommits: boolean): string {
  const masking = site.masking.onlyNamed();
  const lines = faults.slice(0, NAMED_FAULTS).map((fault) => `- ${clip(masking.text(fault), FAULT_CHARS)}`);
  if (faults.length > NAMED_FAULTS) lines.push(`- And ${faults.length - NAMED_FAULTS} more.`);
  const commits = hadCommits ? " The round's own commits were undone, since a cause may be in one of them alone." : '';
  return `The work was not pushed, and its files are still in the worktree.${commits}\n\n${lines.join('\n')}`;
}
