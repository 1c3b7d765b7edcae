/** Makes a tree of a checkout's files, as `git add --all` would, but without what git or the set-up changed by themselves. */
import { existsSync } from 'node:fs';
import { mkdtemp, readFile } from 'node:fs/promises';
import path from 'node:path';
import { removeTree } from '../files';
import type { Checkout } from './checkout';
import { CannotCheckOut } from './errors';
import { GitDir } from './git-dir';
import {
  bytesOf,
  changesIn,
  entriesOf,
  NO_MODE,
  RAW_DIFF,
  SUBMODULE_MODE,
  textOf,
  type Change,
  type Entry,
} from './objects';
import { submodulesOf, type Submodule } from './submodules';
import { copyOut, isDirect, namesInside, statOf } from './untrusted-files';

const NAMED_FILES = 5;

/** What the set-up made or changed, and git does not ignore. */
export interface SetUp {
  files: string[];
  /** The tree that it left. */
  tree: string;
  /** By path. */
  submodules?: Record<string, SetUp>;
}

export interface Snapshot extends SetUp {
  /** What the tree cannot hold, in words for the builder. */
  faults: string[];
}

type Submodules = Pick<Snapshot, 'submodules' | 'faults'> & { hasChanged: boolean };

export interface Baseline {
  /** The commit or tree that the files are compared with. */
  start: string;
  /** The one that Sluice gave the builders, where `start` is a commit of theirs. */
  given?: string;
  setUp?: SetUp;
}

const isFile = ({ mode }: Entry): boolean => mode.startsWith('100');
const isSubmodule = ({ mode }: Entry): boolean => mode === SUBMODULE_MODE;
const removed = ({ name }: Entry): Entry => ({ mode: NO_MODE, id: '0'.repeat(40), name });
const listOf = (names: string[]): string => names.map((name) => `${name}\0`).join('');

async function put(checkout: Checkout, entries: Entry[]): Promise<void> {
  const input = listOf(entries.map(({ mode, id, name }) => `${mode} ${id}\t${name}`));
  if (entries.length > 0) await checkout.run(['update-index', '-z', '--index-info'], { input });
}

const writeTree = async (checkout: Checkout): Promise<string> => (await checkout.run(['write-tree'])).trim();

export async function snapshot(checkout: Checkout, baseline: Baseline): Promise<Snapshot> {
  const { start, setUp } = baseline;
  const { own } = checkout;
  await checkout.initOwn();
  await checkout.run(['read-tree', '--reset', '-i', start]);
  const scratch = await mkdtemp(path.join(own.folder, 'scratch-'));
  let tree: string;
  let inner: Submodules;
  try {
    const staged = await stagedChanges(checkout, start, scratch);
    await addFiles(checkout, staged, scratch);
    tree = await writeTree(checkout);
    inner = await addSubmodules(checkout, baseline, tree, staged);
    if (inner.hasChanged) {
      // Plain files may have taken the place of a submodule.
      await addFiles(checkout, staged, scratch);
      tree = await writeTree(checkout);
    }
  } finally {
    await removeTree(scratch);
  }
  let changes = await own.changes(start, tree);

  if (setUp && setUp.files.length > 0) {
    const untouched = new Set(setUp.files.map(bytesOf));
    for (const { name } of await own.changes(setUp.tree, tree)) untouched.delete(name);
    await put(
      checkout,
      changes.flatMap(({ name, before }) => (untouched.has(name) ? before : [])),
    );
    changes = changes.filter(({ name }) => !untouched.has(name));
    tree = await writeTree(checkout);
  }
  return { tree, files: changes.map(({ name }) => textOf(name)), submodules: inner.submodules, faults: inner.faults };
}

/** What the builder's own index says. Only names and submodules' commits are taken from it, and never content. */
async function stagedChanges(checkout: Checkout, start: string, scratch: string): Promise<Change[]> {
  const { root } = checkout.gitDir;
  const gitDir = await GitDir.of(root, checkout.folder);
  const index = path.join(scratch, 'index');
  if (!gitDir || !(await copyOut(root, path.join(gitDir.folder, 'index'), index))) return [];
  const args = ['diff-index', '--cached', '--ignore-submodules=none', ...RAW_DIFF, start];
  const { code, stdout } = await checkout.own.attempt(args, { env: { GIT_INDEX_FILE: index }, encoding: 'latin1' });
  return code === 0 ? changesIn(stdout) : [];
}

/** `git add` is not used, as it runs git in each submodule, with the settings that it finds there. */
async function addFiles(checkout: Checkout, staged: Change[], scratch: string): Promise<void> {
  const [diff, untracked] = await Promise.all([
    checkout.run(['diff-files', '--ignore-submodules=all', ...RAW_DIFF]),
    checkout.untracked(),
  ]);
  const changes = changesIn(diff).filter(({ before }) => !isSubmodule(before));
  const gone = changes.filter((change) => change.mode === NO_MODE || isSubmodule(change));
  const same = await sameAsCheckedOut(
    checkout,
    changes.filter((change) => isFile(change) && isFile(change.before)),
    scratch,
  );
  const settled = new Set([...gone, ...same]);
  const { forced, dropped } = await againstIgnoreRules(checkout, staged, new Set(untracked.files), scratch);
  const modes = same
    .filter(({ mode, before }) => mode !== before.mode)
    .map(({ mode, before }) => ({ ...before, mode }));
  const edited = changes.filter((change) => !settled.has(change)).map(({ name }) => name);
  const names = [...edited, ...untracked.files, ...forced];
  await put(checkout, [...gone.map(removed), ...modes]);
  if (names.length > 0)
    await checkout.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: listOf(names) });
  await put(checkout, dropped);
}

/** The files that have the very bytes that a checkout gives them. Git might store them otherwise, for their line ends or a filter. */
async function sameAsCheckedOut(checkout: Checkout, changes: Change[], scratch: string): Promise<Change[]> {
  if (changes.length === 0) return [];
  // In an empty folder, the attributes are those in the index.
  const cwd = await mkdtemp(path.join(scratch, 'files-'));
  const input = listOf(changes.map(({ name }) => name));
  await checkout.run(['checkout-index', '-z', '--stdin'], { cwd, input, env: { GIT_LFS_SKIP_SMUDGE: '1' } });
  const same: Change[] = [];
  for (const change of changes) {
    const [now, before] = [checkout.pathOf(change.name), checkout.pathOf(change.name, cwd)];
    const [stats, earlier] = await Promise.all([statOf(now), statOf(before)]);
    if (!stats?.isFile() || stats.size !== earlier?.size) continue;
    if ((await readFile(now)).equals(await readFile(before))) same.push(change);
  }
  return same;
}

/** The ignored files that the builder added with `git add --force`, and those that it took out with `git rm --cached`. */
async function againstIgnoreRules(
  checkout: Checkout,
  staged: Change[],
  untracked: Set<string>,
  scratch: string,
): Promise<{ forced: string[]; dropped: Entry[] }> {
  const isAddedOrRemoved = ({ mode, before }: Change): boolean => mode === NO_MODE || before.mode === NO_MODE;
  const candidates = staged.filter(
    (change) =>
      isAddedOrRemoved(change) && !isSubmodule(change) && !isSubmodule(change.before) && !untracked.has(change.name),
  );
  if (candidates.length === 0) return { forced: [], dropped: [] };
  // With an empty index, git lists all the ignored files, and it follows no link to them.
  const env = { GIT_INDEX_FILE: path.join(scratch, 'no-index') };
  const ignored = new Set(
    entriesOf(await checkout.run(['ls-files', '-z', '--others', '--ignored', '--exclude-standard'], { env })),
  );
  const found = candidates.filter(({ name }) => ignored.has(name) && !name.endsWith('/'));
  return {
    forced: found.filter(({ mode }) => mode !== NO_MODE).map(({ name }) => name),
    dropped: found.filter(({ mode }) => mode === NO_MODE).map(removed),
  };
}

/** Puts each submodule into the index at the commit that its folder is at. `tree` has the files, with `.gitmodules`. */
async function addSubmodules(
  checkout: Checkout,
  { start, given = start, setUp }: Baseline,
  tree: string,
  staged: Change[],
): Promise<Submodules> {
  const { own, source, folder } = checkout;
  const { root } = checkout.gitDir;
  const linksIn = async (each: string): Promise<Map<string, string>> =>
    new Map((await own.entries(each)).filter(isSubmodule).map(({ name, id }) => [textOf(name), id]));
  const links = await linksIn(tree);
  if (links.size === 0 && !existsSync(path.join(folder, '.gitmodules'))) return { faults: [], hasChanged: false };
  const [named, namedBefore, before] = await Promise.all([
    submodulesOf(own, tree, source.url),
    submodulesOf(own, given, source.url),
    linksIn(given),
  ]);
  const stagedLinks = new Map(staged.filter(isSubmodule).map(({ name, id }) => [textOf(name), id]));
  const unstaged = new Set(staged.filter(({ mode }) => mode === NO_MODE).map(({ name }) => textOf(name)));
  const [entries, faults, submodules]: [Entry[], string[], Record<string, SetUp>] = [[], [], {}];

  for (const place of new Set([...links.keys(), ...named.keys()])) {
    const [submodule, inner] = [named.get(place), path.join(folder, place)];
    const isThere =
      path.relative(folder, inner) === place && (await isDirect(folder, inner)) && (await statOf(inner))?.isDirectory();
    const head = isThere && submodule ? (await (await GitDir.of(root, inner))?.head())?.commit : undefined;
    const entry = { mode: SUBMODULE_MODE, id: links.get(place) ?? '', name: bytesOf(place) };
    // A link that `.gitmodules` does not name is to a nested repository, unless it was there before.
    const isStray = !submodule && (namedBefore.has(place) || !before.has(place) || unstaged.has(place));
    if (!isThere || isStray) {
      if (links.has(place)) entries.push(removed(entry));
      continue;
    }
    const id = head !== undefined && head !== entry.id ? head : (stagedLinks.get(place) ?? entry.id);
    if (!submodule || id === '') continue;
    if (id !== entry.id) entries.push({ ...entry, id });
    const isNew = id !== before.get(place) || submodule.url !== namedBefore.get(place)?.url;
    const found = await lookInto(checkout, submodule, { commit: id, head, isNew }, setUp?.submodules?.[place]);
    faults.push(...found.faults.map((fault) => `Submodule ${place}: ${fault}`));
    if (found.changes) submodules[place] = found.changes;
  }
  await put(checkout, entries);
  const hasChanges = Object.keys(submodules).length > 0;
  return { faults, submodules: hasChanges ? submodules : undefined, hasChanged: entries.length > 0 };
}

async function lookInto(
  checkout: Checkout,
  submodule: Submodule,
  { commit, head, isNew }: { commit: string; head?: string; isNew: boolean },
  setUp?: SetUp,
): Promise<{ faults: string[]; changes?: SetUp }> {
  const isEmpty = (await namesInside(checkout.folder, path.join(checkout.folder, submodule.path))).length === 0;
  if (isEmpty && !isNew) return { faults: [] };
  try {
    const inner = checkout.submodule(submodule);
    // Whoever names a new address must have been able to clone it.
    if (isNew && head === undefined && !existsSync(inner.source.folder))
      return { faults: [`it is not checked out. Run git submodule update --init.`] };
    for (const each of new Set([commit, head ?? commit])) {
      if (!(await inner.source.obtain(each)))
        return {
          faults: [
            `its commit ${each} is not in ${submodule.url}, so no clone could check it out. Move it to a commit that is there.`,
          ],
        };
    }
    if (isEmpty) return { faults: [] };
    const { faults, ...changes } = await snapshot(inner, { start: head ?? commit, setUp });
    const { files } = changes;
    if (files.length > 0) {
      const names = files.slice(0, NAMED_FILES).join(', ') + (files.length > NAMED_FILES ? ' and more' : '');
      faults.push(
        `files in it were changed (${names}), and only a move to another commit can be delivered. Undo those changes.`,
      );
    }
    return { faults, changes: files.length > 0 || changes.submodules ? changes : undefined };
  } catch (error) {
    if (error instanceof CannotCheckOut) return { faults: [error.message] };
    throw error;
  }
}
