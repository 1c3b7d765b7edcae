const path = require('node:path');
const { cached, run } = require('./cache');

const GITEA = '1.25.5';

/** @returns {Promise<string>} The program's path, in the user's cache. */
exports.gitea = () =>
  cached(`gitea-${GITEA}`, async (folder) => {
    const prefix = path.join(folder, 'env');
    const from = ['--override-channels', '--channel', 'conda-forge', `gitea=${GITEA}`];
    await run('micromamba', ['create', '--yes', '--quiet', '--no-deps', '--prefix', prefix, ...from]);
    return path.join(prefix, 'bin', 'gitea');
  });
