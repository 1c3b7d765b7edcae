/**
 * One worktree of a clone. An agent may have been in it, so git is always told its folders, never looks into a repository
 * inside it, and what Sluice knows of it is kept outside.
 */
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Worktree } from '../../domain/run/order.schema';
import { ignoring } from '../blobs/folder';
import type { Base, Clone } from './clone';
import { outputOf, tryGit, type GitOptions, type GitResult } from './git';
import { entriesOf } from './objects';
import { remoteVariables } from './remote';

/** Written once the worktree is whole, with its set-up done. */
export interface Memo {
  /** What the worktree was made for. It is used again only for the same. */
  purpose: string;
  commit: string;
  /** While a merge is being resolved: the other commit, and the tree with the conflict markers. */
  merging?: { commit: string; tree: string };
  /** The files that the set-up made or changed and git does not ignore, and the tree that it left. */
  set_up?: { files: string[]; tree: string };
}

export class Workplace {
  readonly #gitDir: string;
  readonly #ref: string;
  readonly #notes: string;

  constructor(
    readonly clone: Clone,
    readonly folder: string,
  ) {
    const name = path.basename(folder);
    this.#gitDir = path.join(clone.folder, 'worktrees', name);
    // In a folder of its own, which is what a sandbox opens for a granted commit.
    this.#ref = `refs/heads/sluice/${name}/work`;
    this.#notes = path.join(clone.folder, 'sluice', name);
  }

  describe(commit: string, base: Pick<Base, 'ref'>, queue: string): Worktree {
    const folders = { path: this.folder, git_dir: this.#gitDir, common_dir: this.clone.folder };
    return { ...folders, default_branch: base.ref, head: { ref: this.#ref, commit }, queue };
  }

  async memo(): Promise<Memo | undefined> {
    if (!existsSync(this.folder) || !existsSync(this.#gitDir)) return undefined;
    const text = await readFile(path.join(this.#notes, 'memo'), 'utf8').catch(ignoring('ENOENT'));
    return text === undefined ? undefined : (JSON.parse(text) as Memo);
  }

  async remember(memo: Memo): Promise<void> {
    const file = path.join(this.#notes, 'memo');
    await writeFile(`${file}.new`, JSON.stringify(memo), { flush: true });
    await rename(`${file}.new`, file);
  }

  /** Makes the worktree anew, with HEAD at the commit and the files of the tree. */
  async make(commit: string, tree = commit): Promise<void> {
    await this.remove();
    await mkdir(this.#notes, { recursive: true });
    await this.clone.inTurn(() =>
      this.clone.run(['worktree', 'add', '--quiet', '--force', '--no-checkout', '--detach', this.folder, commit]),
    );
    await this.pointAt(commit);
    await this.#run(['read-tree', '--reset', '-u', tree]);
  }

  /** Only right after `make`, as it takes the token along. Gives what went wrong, if anything. */
  async checkOutSubmodules(): Promise<string | undefined> {
    if (!existsSync(path.join(this.folder, '.gitmodules'))) return undefined;
    const options = { cwd: this.folder, env: remoteVariables(this.clone.remote) };
    const { code, stderr } = await tryGit(
      ['submodule', '--quiet', 'update', '--init', '--recursive', '--checkout'],
      options,
    );
    return code === 0 ? undefined : stderr.trim();
  }

  /** What the set-up, which has just run, changed. `undefined` means that a reset would undo none of it, not even an empty folder. */
  async changesTo(start: string): Promise<Memo['set_up']> {
    const made = await this.#untracked('--directory');
    const tree = await this.snapshot(start);
    const files = await this.differences(start, tree);
    await this.#run(['read-tree', '--reset', '-i', start]);
    return files.length + made.length > 0 ? { files, tree } : undefined;
  }

  /** Moves HEAD, and leaves the files. */
  async pointAt(commit: string): Promise<void> {
    await this.#run(['update-ref', this.#ref, commit]);
    await this.#run(['symbolic-ref', 'HEAD', this.#ref]);
  }

  /** Makes HEAD and the files what the commit has. Ignored files stay. */
  async reset(commit: string): Promise<void> {
    await this.pointAt(commit);
    await this.#run(['read-tree', '--reset', '-u', commit]);
    await this.#run(['clean', '--quiet', '-ffd']);
  }

  /** The commit that an agent has put on its branch, if HEAD is still that branch. */
  async head(): Promise<string | undefined> {
    const { code, stdout } = await this.#attempt(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']);
    const [commit, ref] = stdout.split('\n');
    return code === 0 && ref === this.#ref ? commit : undefined;
  }

  /** The tree of the files as they are. Submodules stay as `start` has them, and so do files that only the set-up changed. */
  async snapshot(start: string, setUp?: Memo['set_up']): Promise<string> {
    await this.#run(['read-tree', '--reset', '-i', start]);
    // A repository that an agent has made inside would be recorded as a link to nowhere, and its files lost.
    for (let nested = await this.#nested(); nested.length > 0; nested = await this.#nested()) {
      for (const inner of nested) await rm(path.join(this.folder, inner, '.git'), { recursive: true });
    }
    const submodules = entriesOf(await this.#run(['ls-files', '-z', '--stage'])).flatMap(
      (entry) => /^160000 .*?\t(.*)$/s.exec(entry)?.[1] ?? [],
    );
    const input = ['.', ...submodules.map((name) => `:(exclude,literal)${name}`)].join('\0');
    await this.#run(['add', '--all', '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
    const tree = (await this.#run(['write-tree'])).trim();
    const touched = new Set(setUp && (await this.differences(setUp.tree, tree)));
    const untouched = setUp?.files.filter((name) => !touched.has(name)) ?? [];
    if (untouched.length === 0) return tree;
    await this.#run(
      ['--literal-pathspecs', 'reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', start],
      {
        input: untouched.join('\0'),
      },
    );
    return (await this.#run(['write-tree'])).trim();
  }

  async remove(): Promise<void> {
    await rm(this.#notes, { recursive: true, force: true });
    await rm(this.folder, { recursive: true, force: true, maxRetries: 2 });
    if (!existsSync(this.clone.folder)) return;
    await this.clone.inTurn(async () => {
      await rm(this.#gitDir, { recursive: true, force: true });
      await this.clone.attempt(['update-ref', '-d', this.#ref]);
    });
  }

  /** The files in which two trees differ. */
  async differences(from: string, to: string): Promise<string[]> {
    return entriesOf(await this.#run(['diff-tree', '-r', '--name-only', '--no-renames', '-z', from, to]));
  }

  async #nested(): Promise<string[]> {
    return (await this.#untracked()).filter((name) => name.endsWith('/'));
  }

  async #untracked(...flags: string[]): Promise<string[]> {
    return entriesOf(await this.#run(['ls-files', '-z', '--others', '--exclude-standard', ...flags]));
  }

  #attempt(args: string[], options?: GitOptions): Promise<GitResult> {
    const own = ['--git-dir', this.#gitDir, '--work-tree', this.folder];
    return tryGit([...own, ...args], { ...options, cwd: this.folder });
  }

  async #run(args: string[], options?: GitOptions): Promise<string> {
    return outputOf(await this.#attempt(args, options));
  }
}
