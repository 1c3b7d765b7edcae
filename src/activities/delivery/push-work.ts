/** Commits what the builders left, and pushes it, so that any worker can go on from there. */
import { readFile, realpath, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { ForgeError } from '../../adapters/forges/forge';
import { entriesOf, type Objects } from '../../adapters/git/objects';
import type { Memo } from '../../adapters/git/workplace';
import { Masking } from '../../adapters/masking';
import { inert, roundMessage, updateMessage } from '../../documents/forge-texts';
import type { PushWork } from '../../domain/delivery/chores';
import type { ChoreResult, Push } from '../../domain/delivery/reports.schema';
import { mayCommit } from '../../domain/run/boundary';
import { othersPush } from './pusher';
import { NAMED_CONFLICTS, type Scene } from './scene';

/** A secret of up to this length is not masked in files, as it may well be a word that the code needs. */
const WORD_CHARS = 15;

export async function pushWork(scene: Scene, chore: PushWork, baseRef: string): Promise<ChoreResult> {
  const { workplace } = scene;
  const { clone } = workplace;
  const memo = await workplace.memo();
  if (!memo) return { type: 'lost' };
  let commit = await commitFiles(scene, chore, memo);
  let conflicts = chore.conflicts;
  await workplace.remember({ ...memo, commit, merging: undefined });
  await workplace.pointAt(commit);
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
    conflicts.length > 0 ? filesWith(clone, commit, '-E', ['^(<{7}|>{7}) ']) : [],
  ]);
  return {
    type: 'saved',
    commit,
    push,
    is_empty: changed.length === 0,
    conflicts: marked.filter((file) => conflicts.includes(file)).slice(0, NAMED_CONFLICTS),
  };
}

async function commitFiles(scene: Scene, { round, builders }: PushWork, memo: Memo): Promise<string> {
  const { workplace, issue } = scene;
  const { clone } = workplace;
  const parent = (await grantedHead(scene, builders, memo)) ?? memo.commit;
  const start = memo.merging?.tree ?? parent;
  let tree = await workplace.snapshot(start, memo.set_up);
  if (await maskSecrets(scene, start, tree)) tree = await workplace.snapshot(start, memo.set_up);
  if (!memo.merging && tree === (await clone.treeOf(parent))) return parent;
  return clone.commit(
    tree,
    [parent, ...(memo.merging ? [memo.merging.commit] : [])],
    roundMessage(issue, round, builders),
  );
}

/** An agent's own commits count where it was granted them, hold no secret, and mention or close nothing. Otherwise only their files are kept. */
async function grantedHead({ site, workplace }: Scene, builders: string[], memo: Memo): Promise<string | undefined> {
  const isGranted = builders.flatMap((name) => site.agents.get(name) ?? []).some(mayCommit);
  const head = isGranted ? await workplace.head() : undefined;
  if (head === undefined || !(await workplace.clone.isAncestor(memo.commit, head))) return undefined;
  const log = (...flags: string[]): Promise<string> =>
    workplace.clone.run(['log', ...flags, `${memo.commit}..${head}`]);
  const [all, messages] = await Promise.all([
    log('--patch', '-m', '--unified=0', '--format=fuller'),
    log('--format=%B'),
  ]);
  const prose = messages.replace(/<\S+@\S+>/g, '');
  return site.masking.longerThan(WORD_CHARS).text(all) === all && inert(prose) === prose ? head : undefined;
}

/** The patterns go in by the standard input, as they may be secrets. */
async function filesWith(clone: Objects, tree: string, syntax: '-E' | '-F', patterns: string[]): Promise<string[]> {
  const { stdout } = await clone.attempt(['grep', '-I', '-l', '-z', syntax, '-f', '-', tree], {
    input: patterns.join('\n'),
  });
  return entriesOf(stdout).map((entry) => entry.slice(tree.length + 1));
}

/** Masks each secret that a file has newly got, and leaves those that it held at `start`. Says whether files may have changed. */
async function maskSecrets({ site, workplace }: Scene, start: string, tree: string): Promise<boolean> {
  const { clone, folder } = workplace;
  const { secrets } = site.masking.longerThan(WORD_CHARS);
  const patterns = secrets.filter((secret) => !secret.includes('\n'));
  const holders = patterns.length > 0 ? await filesWith(clone, tree, '-F', patterns) : [];
  const changed = holders.length > 0 ? await workplace.differences(start, tree) : [];
  const names = holders.filter((name) => changed.includes(name));
  for (const name of names) {
    const { stdout: before } = await clone.attempt(['cat-file', 'blob', `${start}:${name}`]);
    const masking = new Masking(secrets.filter((secret) => !before.includes(secret)));
    const file = path.join(folder, name);
    if ((await realpath(file)) === file) await writeFile(file, masking.bytes(await readFile(file)));
  }
  return names.length > 0;
}
