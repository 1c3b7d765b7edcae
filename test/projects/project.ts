/** A repository's way from `sluice init` to merges, by the command line alone, with nothing changed in the settings. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { unusedPort } from '../support/processes';
import { describeInSandbox } from '../support/sandbox';
import { waitFor } from '../support/wait';
import { Registry } from './registry';
import { User } from './user';

const STEP_MS = 400_000;

/** `./agent` is the command that `init` writes. This one does, in the shell, what its prompt's issue stands for. */
const agentOf = (work) => `#!/bin/sh
set -e
test "$(id -u)" != 0
sign() {
  node -e 'const headers = { authorization: "Bearer " + process.env.SLUICE_TOKEN, "content-type": "application/json" };
    fetch(process.env.SLUICE_RUN_URL + "/sign", { method: "POST", headers, body: JSON.stringify({ status: process.argv[1] }) })' "$1"
}
prompt=$(cat)
sign started
case "$prompt" in
${Object.entries<string>(work)
  .map(([title, lines]) => `*'${title}'*)\n${lines}\n;;`)
  .join('\n')}
esac >&2
sign completed
`;

/**
 * - `part` is the toolchain, which is absent where the set-up has said that it cannot be had.
 * - `install(user, registry)` puts it into the user's home, and points it at the registry.
 * - `files` are the repository's, and `lock` makes its lock file. Its total is wrong, which no test shows yet.
 * - `fix` is the builder's work on that, with a new test; `proof` is what that test prints when it passes.
 * - `add` is its work with the new `dependency`.
 * - `byHand` is how a person runs the tests in a fresh clone.
 */
export function describeProject(name, { part, install, files, lock = '', fix, proof, add, dependency, byHand }) {
  if (!part) return test.skip(name, () => undefined);
  describeInSandbox(name, () => {
    const registry = new Registry();
    let user;
    let service;
    const program = () => path.join(user.home, 'sluice/dist/cli/main.js');
    const sluice = (...args) => user.run('shop', 'node', program(), ...args);
    const json = async (...args) => JSON.parse(await sluice(...args, '--json'));

    beforeAll(async () => {
      await registry.start();
      user = new User();
      user.installSluice();
      install(user, registry);
      const work = { 'Fix the total': fix, 'Write a note': 'echo Note > NOTE', 'Use a library': add };
      user.write('.', { '.gitconfig': '[user]\nname = Ana\nemail = ana@example.test\n', agent: agentOf(work) });
      user.write('shop', files);
      user.takeOver();
      await user.sh(
        'shop',
        `${lock}
        git init --quiet --initial-branch main; git add --all; git commit --quiet --message Start
        git clone --quiet --bare . ../shop.git; git remote add origin "$HOME/shop.git"
        mv ../agent .; chmod +x agent`,
      );
      Object.assign(user.variables, { SLUICE_PORT: await unusedPort(), SLUICE_TEMPORAL_PORT: await unusedPort() });
    }, STEP_MS);

    afterAll(async () => {
      await service?.end();
      registry.stop();
      user?.remove();
    });

    /** Gives the packages that were downloaded on the way. */
    async function merge(title) {
      registry.downloads = [];
      const id = /Filed issue (\w+)/.exec(await sluice('fix', '--watch', title))[1];
      const story = async () => {
        const { items } = await json('run', 'list', '--issue', id);
        const transcripts = await Promise.all(items.map((run) => sluice('run', 'logs', run.id)));
        return [JSON.stringify(await json('issue', 'log', id), null, 1), ...transcripts].join('\n');
      };
      if ((await json('issue', 'show', id)).state !== 'in_review') throw new Error(await story());
      await sluice('issue', 'merge', id, '--watch');
      expect(await json('issue', 'show', id)).toMatchObject({ state: 'merged' });
      return [...new Set(registry.downloads)];
    }

    const inFreshClone = () =>
      user.sh('.', `cd "$(mktemp -d "$HOME/clone-XXXX")"; git clone --quiet ../shop.git .; ${byHand}`);

    test(
      'init writes settings with which doctor finds nothing wrong',
      async () => {
        await sluice('init', '--runner', 'command');
        expect(readFileSync(path.join(user.home, 'shop/sluice.yaml'), 'utf8')).toMatch(/^sandbox: on$/m);
        registry.downloads = [];
        await sluice('doctor');
        expect(registry.downloads).not.toEqual([]);
      },
      STEP_MS,
    );

    test(
      'a fix merges, and its test passes in a fresh clone',
      async () => {
        service = user.start('shop', 'node', program(), 'serve');
        await waitFor(async () => {
          if (!service.running) throw new Error(`the service ended:\n${service.stderr}${service.stdout}`);
          return (await fetch(`http://127.0.0.1:${user.variables.SLUICE_PORT}/readyz`).catch(() => undefined))?.ok;
        });
        await merge('Fix the total');
        expect(await inFreshClone()).toMatch(proof);
      },
      STEP_MS,
    );

    test('a second issue downloads no package', async () => expect(await merge('Write a note')).toEqual([]), STEP_MS);

    test(
      'a builder adds a dependency, which is all that is downloaded',
      async () => {
        expect(await merge('Use a library')).toEqual([dependency]);
        expect(await inFreshClone()).toMatch(proof);
      },
      STEP_MS,
    );
  });
}
