import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const PERSON = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test'];

export const gitIn = (cwd, ...args) =>
  execFileSync('git', [...PERSON, ...args], {
    cwd,
    env: { PATH: process.env.PATH },
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();

/** A bare repository with one commit, in a new folder below `parent`, and a person's checkout of it. */
export class Repository {
  readonly url;
  readonly checkout;

  constructor(
    parent,
    readonly branch = 'trunk',
    files: object = { 'README.md': '# Shop\n' },
  ) {
    const folder = mkdtempSync(path.join(parent, 'repository-'));
    this.url = path.join(folder, 'shop.git');
    this.checkout = path.join(folder, 'checkout');
    gitIn(folder, 'init', '--bare', '--initial-branch', branch, this.url);
    gitIn(folder, 'clone', this.url, this.checkout);
    this.#commit(branch, files);
  }

  git = (...args) => gitIn(this.url, ...args);

  read = (file, branch = this.branch) => this.git('show', `refs/heads/${branch}:${file}`);

  branches = () => this.git('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads').split('\n');

  /** Commits on top of the branch, or of the default one if it is new, and gives the commit. */
  push(branch, files) {
    gitIn(this.checkout, 'fetch', '--prune');
    gitIn(this.checkout, 'checkout', '--detach', `origin/${this.branches().includes(branch) ? branch : this.branch}`);
    return this.#commit(branch, files);
  }

  #commit(branch, files) {
    for (const [name, text] of Object.entries<string>(files)) {
      mkdirSync(path.dirname(path.join(this.checkout, name)), { recursive: true });
      writeFileSync(path.join(this.checkout, name), text);
    }
    gitIn(this.checkout, 'add', '--all');
    gitIn(this.checkout, 'commit', '--message', `Change ${Object.keys(files).join(', ')}`);
    gitIn(this.checkout, 'push', 'origin', `HEAD:refs/heads/${branch}`);
    return gitIn(this.checkout, 'rev-parse', 'HEAD');
  }
}
