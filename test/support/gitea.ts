import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import path from 'node:path';
import { ForgeProxy } from './forge-proxy';
import { newFolder, unusedPort } from './processes';
import { Checkout } from './repository';
import { waitFor } from './wait';

export const describeOnGitea = process.env.TEST_GITEA_BIN && process.env.TEST_TEMPORAL_BIN ? describe : describe.skip;

const NOBODY = 65_534;
const IS_ROOT = process.getuid() === 0;
const ACCOUNT = IS_ROOT ? 'nobody' : userInfo().username;
/** `acme` owns the repositories. `bot` is Sluice's account, and `ana` and `eve` are people; all three may only write. */
const SCOPES = { acme: 'all', bot: 'write:repository,write:issue,read:user', ana: 'all', eve: 'all' };

/** A real Gitea on loopback. */
class Gitea {
  readonly folder = newFolder();
  readonly tokens = {};
  url;
  #child;
  #made = 0;
  readonly #proxies = [];

  async start() {
    const { folder } = this;
    const port = await unusedPort();
    this.url = `http://127.0.0.1:${port}`;
    // It refuses to run as root, and nobody else can read root's cache.
    const user = IS_ROOT ? { uid: NOBODY, gid: NOBODY } : {};
    const program = path.join(folder, 'gitea');
    copyFileSync(process.env.TEST_GITEA_BIN, program);
    chmodSync(program, 0o755);
    writeFileSync(path.join(folder, 'app.ini'), settingsFor(folder, port));
    if (user.uid) for (const file of [folder, path.join(folder, 'app.ini')]) chownSync(file, NOBODY, NOBODY);
    const options = {
      cwd: folder,
      env: { PATH: '/usr/local/bin:/usr/bin:/bin', HOME: folder, USER: ACCOUNT },
      ...user,
    };
    const config = ['--config', path.join(folder, 'app.ini')];
    const run = (...args) => execFileSync(program, [...config, ...args], { ...options, encoding: 'utf8' });
    run('migrate');
    for (const [name, scopes] of Object.entries(SCOPES)) {
      const account = [
        '--username',
        name,
        '--email',
        `${name}@example.test`,
        '--random-password',
        '--must-change-password=false',
      ];
      this.tokens[name] = /\b[0-9a-f]{40}\b/.exec(
        run('admin', 'user', 'create', ...account, '--access-token', '--access-token-scopes', scopes),
      )[0];
    }
    this.#child = spawn(program, [...config, 'web'], { ...options, stdio: 'ignore' });
    await waitFor(async () => (await fetch(`${this.url}/api/healthz`).catch(() => undefined))?.ok);
  }

  async call(user, method, route, body?) {
    const headers = { authorization: `token ${this.tokens[user]}`, 'content-type': 'application/json' };
    const response = await fetch(`${this.url}/api/v1${route}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route} gave ${response.status}: ${text}`);
    return text === '' ? undefined : JSON.parse(text);
  }

  /** With one commit on `trunk`, and a proxy of its own, through which Sluice reaches it under a sub-path. */
  async repository() {
    const name = `shop-${++this.#made}`;
    await this.call('acme', 'POST', '/user/repos', { name, auto_init: true, default_branch: 'trunk' });
    for (const user of ['bot', 'ana', 'eve'])
      await this.call('acme', 'PUT', `/repos/acme/${name}/collaborators/${user}`, { permission: 'write' });
    const proxy = await new ForgeProxy(this.url).start();
    this.#proxies.push(proxy);
    return new GiteaRepository(this, name, proxy);
  }

  async remove() {
    for (const proxy of this.#proxies) proxy.stop();
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'exit');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

const settingsFor = (folder, port) => `
RUN_USER = ${ACCOUNT}
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = error
`;

/** What people do to one repository, and what they see there. */
class GiteaRepository {
  readonly kind = 'gitea';
  readonly url;
  readonly token;
  readonly #checkouts = {};

  constructor(
    private readonly gitea,
    private readonly name,
    readonly proxy,
  ) {
    this.url = `${proxy.url}/acme/${name}`;
    this.token = gitea.tokens.bot;
  }

  call = (user, method, route, body?) => this.gitea.call(user, method, `/repos/acme/${this.name}${route}`, body);
  get = (route) => this.call('acme', 'GET', route);

  checkout(user = 'ana') {
    const url = `${this.gitea.url.replace('//', `//${user}:${this.gitea.tokens[user]}@`)}/acme/${this.name}.git`;
    return (this.#checkouts[user] ??= new Checkout(
      path.join(this.gitea.folder, `people-${this.name}-${user}`),
      url,
      'trunk',
    ));
  }

  push = (branch, files, user = 'ana') => this.checkout(user).push(branch, files);
  openIssue = async (user, title, labels = []) => {
    const { number } = await this.call(user, 'POST', '/issues', { title, body: `About: ${title}` });
    for (const name of labels) await this.call(user, 'POST', '/labels', { name, color: 'ffffff' });
    if (labels.length > 0) await this.call(user, 'POST', `/issues/${number}/labels`, { labels });
    return number;
  };
  comment = (user, number, body) => this.call(user, 'POST', `/issues/${number}/comments`, { body });
  setState = (user, number, state) => this.call(user, 'PATCH', `/issues/${number}`, { state });
  review = (user, number, approves, body, inline = []) => {
    const comments = inline.map(({ path: file, line, body: text }) => ({ path: file, new_position: line, body: text }));
    return this.call(user, 'POST', `/pulls/${number}/reviews`, {
      event: approves ? 'APPROVED' : 'REQUEST_CHANGES',
      body,
      comments,
    });
  };
  status = (commit, context, state, description = '') =>
    this.call('ana', 'POST', `/statuses/${commit}`, { context, state, description });
  protect = ({ statuses = [], approvals = 0 }) =>
    this.call('acme', 'POST', '/branch_protections', {
      rule_name: 'trunk',
      enable_status_check: statuses.length > 0,
      status_check_contexts: statuses,
      required_approvals: approvals,
    });
  /** It says "try again later" for a moment after each push. */
  merge = (user, number) =>
    waitFor(() =>
      this.call(user, 'POST', `/pulls/${number}/merge`, { Do: 'squash' }).then(
        () => true,
        () => false,
      ),
    );

  issues = async () => this.#all('/issues?state=all&type=issues');
  pulls = () => this.#all('/pulls?state=all');
  comments = (number) => this.get(`/issues/${number}/comments`);
  labels = () => this.#all('/labels?');

  async #all(route, page = 1) {
    const items = await this.get(`${route}&limit=50&page=${page}`);
    return items.length < 50 ? items : [...items, ...(await this.#all(route, page + 1))];
  }
}

export function useGitea() {
  const gitea = new Gitea();
  beforeAll(() => gitea.start());
  afterAll(() => gitea.remove());
  return gitea;
}
