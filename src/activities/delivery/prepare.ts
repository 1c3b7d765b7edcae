/** The chores that need an issue's worktree ready: for a crew, or for the checks. */
import type { Base } from '../../adapters/git/clone';
import type { Memo } from '../../adapters/git/workplace';
import type { Check, Prepare } from '../../domain/delivery/chores';
import type { ChoreResult } from '../../domain/delivery/reports.schema';
import { digest } from '../../domain/digest';
import { runLines } from './shell-lines';
import { othersPush } from './pusher';
import type { Scene } from './scene';

type Prepared = Extract<ChoreResult, { type: 'prepared' | 'setup_failed' }>;

/** `known` is the default branch, where this worker has the worktree. If that is at the wanted commit, no fetch is needed. */
export async function prepare(scene: Scene, chore: Prepare, known?: Pick<Base, 'ref'>): Promise<Prepared> {
  const { site, workplace, delivery } = scene;
  const { clone } = workplace;
  const purpose = digest(chore.branch, delivery.setup);
  const memo = await workplace.memo().then((found) => (found?.purpose === purpose ? found : undefined));
  const isAtHand = known && chore.commit !== undefined && memo?.commit === chore.commit;
  const base = isAtHand ? { ...known, commit: '' } : await clone.fetch();
  const pushed = chore.commit ?? (await clone.tipOf(chore.branch));
  const isNews = pushed !== undefined && chore.commit === undefined && pushed !== chore.saved;
  const push = isNews ? await othersPush(scene.repository, chore, pushed) : undefined;
  const ready = (commit: string): Prepared => ({
    type: 'prepared',
    worktree: workplace.describe(commit, base, site.queue),
    push,
  });

  if (memo && chore.keeps_files && (pushed === undefined || (await clone.isAncestor(pushed, memo.commit)))) {
    await workplace.pointAt(memo.commit);
    return ready(memo.commit);
  }
  const saved = chore.saved !== undefined && (await clone.has(chore.saved)) ? chore.saved : undefined;
  const commit = pushed ?? saved ?? base.commit;
  if (memo?.commit === commit && chore.merge_in === undefined && !memo.merging && !memo.set_up) {
    await workplace.reset(commit);
    return ready(commit);
  }

  // Any other commit may need other dependencies and submodules, so all is made anew.
  const { merge_in } = chore;
  const merging: Memo['merging'] =
    merge_in === undefined ? undefined : { commit: merge_in, tree: (await clone.mergeTrees(commit, merge_in)).tree };
  await workplace.make(commit, merging?.tree);
  const noSubmodules = await workplace.checkOutSubmodules();
  if (noSubmodules !== undefined)
    return {
      type: 'setup_failed',
      detail: site.masking.text(`The submodules could not be checked out: ${noSubmodules}`),
    };
  const failure = await runLines(scene, workplace.describe(commit, base, site.queue), delivery.setup);
  // A set-up that trips over a conflict marker is the builders' to mend.
  if (failure !== undefined && !merging) return { type: 'setup_failed', detail: `The set-up failed: ${failure}` };
  const set_up = delivery.setup.length > 0 ? await workplace.changesTo(merging?.tree ?? commit) : undefined;
  // After a failed set-up the purpose matches no chore's, so the next one makes the worktree anew.
  await workplace.remember({ purpose: failure === undefined ? purpose : '', commit, merging, set_up });
  return ready(commit);
}

export async function check(scene: Scene, { branch, commit }: Check, known?: Pick<Base, 'ref'>): Promise<ChoreResult> {
  const prepared = await prepare(scene, { type: 'prepare', branch, commit, keeps_files: false }, known);
  if (prepared.type === 'setup_failed') return prepared;
  const { worktree } = prepared;
  const failure = await runLines(scene, worktree, scene.delivery.checks);
  return { type: 'checked', failure: failure && `A check failed on ${commit}: ${failure}` };
}
