/** Makes an issue's worktree and its home ready for the builders, or for the reviewer. */
import { removeTree } from '../../adapters/files';
import { gitAccess } from '../../adapters/git/access';
import type { Base } from '../../adapters/git/clone';
import type { Memo } from '../../adapters/git/workplace';
import { copyTree } from '../../adapters/toolchains/download-cache';
import type { Prepare } from '../../domain/delivery/chores';
import type { ChoreResult } from '../../domain/delivery/reports.schema';
import { digest } from '../../domain/digest';
import type { Worktree } from '../../domain/run/order.schema';
import { missingProgramOf, toolRemedy } from '../environment/missing-tools';
import { runLines, type LineFailure, type LinesContext } from '../environment/shell-lines';
import { judge, setupFailed, warnOfCache } from './check';
import { linesContextOf } from './lines-context';
import { othersPush } from './pusher';
import type { Scene } from './scene';

/** A reviewer meets nothing that a builder has left, and a builder nothing of the reviewer's. */
const FOR_REVIEW = 'review';

export async function prepare(scene: Scene, chore: Prepare): Promise<ChoreResult> {
  const { site, repository, workplace, delivery } = scene;
  const { clone } = workplace;
  const base = await clone.fetch();
  if (chore.commit !== undefined) return prepareReview(scene, chore.commit, base);

  const hasMoved = await workplace.relocate();
  const memo = await workplace.memo().then((found) => (found?.purpose === FOR_REVIEW ? undefined : found));
  const purpose = digest(chore.branch, delivery.setup, delivery.builders, repository.environment);
  const isSetUp = memo?.purpose === purpose && !hasMoved;
  const pushed = await clone.tipOf(chore.branch);
  const push = pushed !== undefined && pushed !== chore.saved ? await othersPush(repository, chore, pushed) : undefined;
  const describe = (commit: string): Worktree => workplace.describe(commit, base, site.queue);
  const ready = (commit: string): ChoreResult => ({ type: 'prepared', worktree: describe(commit), push });

  // A worktree from before another worker's round is out of date. A person's push is merged with the files afterwards.
  const isUpToDate = async ({ commit }: Memo): Promise<boolean> =>
    (await clone.isAncestor(pushed ?? commit, commit)) || clone.isAncestor(chore.saved ?? commit, commit);
  if (memo && chore.keeps_files && (await isUpToDate(memo))) {
    await workplace.pointAt(memo.commit);
    if (!isSetUp) {
      // What a set-up makes is full of its own paths. If it fails on unfinished work, that is the builders' to mend.
      await workplace.remember({ ...memo, purpose: '' });
      const failure = await setUp(scene, linesContextOf(scene), describe(memo.commit));
      if (!failure) await workplace.remember({ ...memo, purpose });
    }
    return ready(memo.commit);
  }
  const saved = chore.saved !== undefined && (await clone.has(chore.saved)) ? chore.saved : undefined;
  const commit = pushed ?? saved ?? base.commit;
  if (isSetUp && memo.commit === commit && chore.merge_in === undefined && !memo.merging && !memo.set_up) {
    await workplace.reset(commit);
    return ready(commit);
  }
  return (await makeAnew(scene, { purpose, commit }, chore.merge_in, base)) ?? ready(commit);
}

/** Any other commit may need other dependencies and submodules. Gives a result only where the builders cannot start. */
async function makeAnew(
  scene: Scene,
  { purpose, commit }: Memo,
  mergeIn: string | undefined,
  base: Base,
): Promise<ChoreResult | undefined> {
  const { site, repository, workplace, premises, delivery } = scene;
  const { clone } = workplace;
  const context = linesContextOf(scene);
  const merging =
    mergeIn === undefined ? undefined : { commit: mergeIn, tree: (await clone.mergeTrees(commit, mergeIn)).tree };
  const failure = await checkOutAndSetUp(scene, context, workplace.describe(commit, base, site.queue), merging?.tree);
  if (!merging && commit === base.commit) {
    if (failure) return setupFailed(base.branch, failure);
    const { PATH } = context.environment.variables(premises.home, workplace.folder, []);
    const missing = missingProgramOf(delivery.checks[0] ?? '', PATH);
    if (missing !== undefined)
      return { type: 'setup_failed', detail: `The check \`${delivery.checks[0]}\` cannot run. ${toolRemedy(missing)}` };
    if (delivery.setup.length > 0) await repository.cache.storeFrom(premises.home).catch(warnOfCache);
  } else if (failure) {
    // A set-up that the branch has broken, or that trips over a conflict marker, is the builders' to mend.
    const result = await judge(scene, context, commit, { ...failure, stage: 'setup' });
    if (result.type === 'setup_failed') return result;
  }
  const hasRun = delivery.setup.length + repository.environment.services.length > 0;
  const set_up = hasRun ? await workplace.changesTo(merging?.tree ?? commit) : undefined;
  // After a failed set-up the purpose matches no chore's, so the next one makes the worktree anew.
  await workplace.remember({ purpose: failure ? '' : purpose, commit, merging, set_up });
  return undefined;
}

async function prepareReview(scene: Scene, commit: string, base: Base): Promise<ChoreResult> {
  const context = linesContextOf(scene);
  const worktree = scene.workplace.describe(commit, base, scene.site.queue);
  const failure = await checkOutAndSetUp(scene, context, worktree);
  if (failure) return judge(scene, context, commit, { ...failure, stage: 'setup' });
  await scene.workplace.remember({ purpose: FOR_REVIEW, commit });
  return { type: 'prepared', worktree };
}

async function checkOutAndSetUp(
  scene: Scene,
  context: LinesContext,
  worktree: Worktree,
  tree?: string,
): Promise<LineFailure | undefined> {
  await scene.workplace.make(worktree.head.commit, tree);
  const fault = await scene.workplace.checkOutSubmodules();
  const failure = await setUp(scene, context, worktree, fault === undefined ? undefined : []);
  return fault === undefined ? failure : { detail: context.masking.text(fault) };
}

/** In a fresh home, which the agents then get. */
async function setUp(
  { repository, premises, delivery }: Scene,
  context: LinesContext,
  worktree: Worktree,
  lines = delivery.setup,
): Promise<LineFailure | undefined> {
  const { home } = premises;
  await removeTree(premises.root);
  await context.environment.makeHome(home);
  await repository.cache.copyInto(home);
  const failure = await runLines(context, { folder: worktree.path, home, git: gitAccess(worktree, false) }, lines);
  // Each partner starts services of its own, and two databases must not share their files.
  const partners = repository.environment.services.length > 0 ? delivery.builders.slice(1) : [];
  for (const agent of partners) await copyTree(home, premises.homeCopyOf(agent));
  return failure;
}
