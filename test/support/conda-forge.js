const path = require('node:path');
const { cached, run } = require('./cache');

/** A package that is one program, which needs nothing beside it. It gives the program's path, in the user's cache. */
const fromCondaForge = (name, version, program) => () =>
  cached(`${name}-${version}`, async (folder) => {
    const prefix = path.join(folder, 'env');
    const flags = ['--yes', '--quiet', '--no-deps', '--override-channels', '--channel', 'conda-forge'];
    await run('micromamba', ['create', '--prefix', prefix, ...flags, `${name}=${version}`]);
    return path.join(prefix, 'bin', program);
  });

exports.gitea = fromCondaForge('gitea', '1.25.5', 'gitea');
exports.seaweedfs = fromCondaForge('seaweedfs', '4.18', 'weed');
