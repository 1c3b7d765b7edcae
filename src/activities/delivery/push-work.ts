/** Commits what the builders left, and pushes it, so that any worker can go on from there. */
import { ForgeError } from '../../adapters/forges/forge';
import { entriesOf, type Objects } from '../../adapters/git/objects';
import { updateMessage } from '../../documents/forge-texts';
import type { PushWork } from '../../domain/delivery/chores';
import type { ChoreResult, Push } from '../../domain/delivery/reports.schema';
import { commitWork } from './commit-work';
import { othersPush } from './pusher';
import { NAMED_CONFLICTS, type Scene } from './scene';

export async function pushWork(scene: Scene, chore: PushWork, baseRef: string): Promise<ChoreResult> {
  const { clone } = scene.workplace;
  const memo = await scene.workplace.memo();
  if (!memo) return { type: 'lost' };
  const work = await commitWork(scene, chore, memo, baseRef);
  if ('detail' in work) return { type: 'withheld', detail: work.detail };
  let { commit } = work;
  let conflicts = chore.conflicts;
  if (await clone.isAncestor(commit, baseRef)) return { type: 'saved', commit, is_empty: true, conflicts: [] };

  let pushing = await clone.push(commit, chore.branch);
  let push: Push | undefined;
  if (pushing === 'behind') {
    // Someone has pushed to the branch during the round, and neither's work is to be lost.
    await clone.fetch();
    const theirs = (await clone.tipOf(chore.branch)) ?? commit;
    if (theirs !== commit) push = await othersPush(scene.repository, chore, theirs);
    const merged = await clone.mergeTrees(commit, theirs);
    commit = await clone.commit(merged.tree, [commit, theirs], updateMessage('what was pushed', chore.branch));
    conflicts = [...conflicts, ...merged.conflicts];
    pushing = await clone.push(commit, chore.branch);
  }
  if (pushing === 'behind') throw new ForgeError('down', `${chore.branch} keeps moving.`);
  if (pushing !== 'pushed')
    throw new ForgeError('refused', `The push of ${chore.branch} was refused: ${pushing.refused}`);
  const [changed, marked] = await Promise.all([
    clone.changedFiles(baseRef, commit),
    conflicts.length > 0 ? filesWithMarkers(clone, commit) : [],
  ]);
  return {
    type: 'saved',
    commit,
    push,
    is_empty: changed.length === 0,
    conflicts: marked.filter((file) => conflicts.includes(file)).slice(0, NAMED_CONFLICTS),
  };
}

async function filesWithMarkers(clone: Objects, commit: string): Promise<string[]> {
  const { stdout } = await clone.attempt(['grep', '-I', '-l', '-z', '-E', '^(<{7}|>{7}) ', commit]);
  return entriesOf(stdout).map((entry) => entry.slice(commit.length + 1));
}
