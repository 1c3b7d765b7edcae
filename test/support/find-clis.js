const { execFile } = require('node:child_process');
const { existsSync } = require('node:fs');
const { mkdir, mkdtemp, rename, rm, writeFile } = require('node:fs/promises');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');

const CLAUDE = '2.1.358';
const CODEX = '0.177.3';
const INSTALL_MS = 10 * 60_000;

const run = promisify(execFile);
const cache = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'sluice');
const installed = path.join(cache, `claude-${CLAUDE}-codex-${CODEX}`);
const programsIn = (folder) => path.join(folder, 'node_modules', '.bin');

/** The programs enter the cache working, or not at all. */
async function install() {
  console.log(`\nInstalling Claude Code ${CLAUDE} and Codex ${CODEX} in ${installed}, for the tests alone`);
  await mkdir(cache, { recursive: true });
  const folder = await mkdtemp(path.join(cache, 'download-'));
  try {
    const dependencies = { '@anthropic-ai/claude-code': CLAUDE, '@openai/codex': CODEX };
    await writeFile(path.join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
    const flags = ['--prefix', folder, '--include=optional', '--ignore-scripts', '--no-audit', '--no-fund'];
    await run('npm', ['install', ...flags], { cwd: folder, timeout: INSTALL_MS });
    // The one install script that is needed: it puts this platform's binary in place.
    const bare = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } };
    await run(process.execPath, ['node_modules/@anthropic-ai/claude-code/install.cjs'], bare);
    for (const name of ['claude', 'codex']) await run(path.join(programsIn(folder), name), ['--version'], bare);
    await rename(folder, installed);
  } catch (error) {
    // Another test run may have been quicker.
    if (!existsSync(installed)) throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Gets the real CLIs for the runners' suites. Those on the PATH are somebody's own, and are never used. */
module.exports = async () => {
  try {
    if (!existsSync(installed)) await install();
    process.env.TEST_CLIS = programsIn(installed);
  } catch (error) {
    if (process.env.CI === 'true') throw error;
    const rule = '!'.repeat(100);
    console.warn(`\n${rule}\nEVERY TEST THAT NEEDS CLAUDE CODE OR CODEX IS SKIPPED: ${error.message}\n${rule}\n`);
  }
};
