import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { LIMITS } from '../../domain/limits';

/** Nothing that a repository configures is run, and git sees none of Sluice's variables. */
const HARMLESS = ['--no-replace-objects', '-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

export async function git(...args: string[]): Promise<string> {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', LC_ALL: 'C' };
  const { stdout } = await promisify(execFile)('git', [...HARMLESS, ...args], { env, maxBuffer: LIMITS.bodyBytes });
  return stdout;
}
