/** Somebody who is not root, with a home of their own that holds Sluice and their toolchains. */
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../src/adapters/process/programs';
import { newFolder, Process, ROOT } from '../support/processes';
import { TEMPORAL_BIN } from '../support/service';
import { writeFiles } from './registry';

const NOBODY = 65_534;
const IDS = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

export class User {
  readonly home = realpathSync(newFolder());
  readonly variables = { HOME: this.home, PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' };
  /** Where nvm would put it. */
  readonly node = `.nvm/versions/node/${process.version}`;

  /** The checkout, and the Node that runs the tests, may be where this user cannot read. */
  installSluice() {
    this.install(process.execPath, `${this.node}/bin/node`);
    this.install(path.resolve(realpathSync(findProgram('npm')), '..', '..'), `${this.node}/lib/node_modules/npm`);
    for (const name of ['npm', 'npx'])
      this.link(`${this.node}/lib/node_modules/npm/bin/${name}-cli.js`, `${this.node}/bin/${name}`);
    for (const name of ['package.json', 'dist', 'node_modules']) this.install(path.join(ROOT, name), `sluice/${name}`);
    this.install(TEMPORAL_BIN, '.local/bin/temporal');
    this.addToPath('.local/bin');
    this.addToPath(`${this.node}/bin`);
  }

  #place(name) {
    const place = path.join(this.home, name);
    mkdirSync(path.dirname(place), { recursive: true });
    return place;
  }

  /** As hard links, where the file system allows. */
  install(from, name) {
    const paths = [realpathSync(from), this.#place(name)];
    if (spawnSync('cp', ['-Rl', '--no-dereference', ...paths]).status === 0) return;
    rmSync(paths[1], { recursive: true, force: true });
    execFileSync('cp', ['-R', ...paths]);
  }

  link(target, name) {
    symlinkSync(path.join(this.home, target), this.#place(name));
  }

  addToPath(name) {
    this.variables.PATH = `${path.join(this.home, name)}:${this.variables.PATH}`;
  }

  write(folder, files) {
    writeFiles(path.join(this.home, folder), files);
  }

  /** Makes the home this user's. A hard link's owner is that of its original too, so those stay as they are. */
  takeOver() {
    if (IDS.uid === undefined) return;
    const own = ['(', '-type', 'd', '-o', '-type', 'f', '-links', '1', ')'];
    execFileSync('find', [this.home, ...own, '-exec', 'chown', `${NOBODY}:${NOBODY}`, '{}', '+']);
  }

  start(folder, command, ...args) {
    return new Process(command, args, { cwd: path.join(this.home, folder), env: this.variables, ...IDS });
  }

  /** Gives all that it printed, or fails with that. */
  async run(folder, command, ...args) {
    const { code, stdout, stderr } = await this.start(folder, command, ...args).exit;
    if (code !== 0) throw new Error(`${command} ${args.join(' ')} ended with ${code}:\n${stdout}${stderr}`);
    return stdout + stderr;
  }

  sh = (folder, lines) => this.run(folder, 'sh', '-ec', lines);

  remove() {
    // Go leaves folders that cannot be written.
    execFileSync('find', [this.home, '-type', 'd', '!', '-perm', '-700', '-exec', 'chmod', 'u+rwx', '{}', ';']);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
