import { execFile } from 'node:child_process';

/** Nothing that a repository configures is run. */
const HARMLESS = [
  '--no-replace-objects',
  ...['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'diff.ignoreSubmodules=dirty', 'gc.autoDetach=false'].flatMap(
    (setting) => ['-c', setting],
  ),
];
const OUTPUT_BYTES = 256 * 1024 * 1024;
const TIMEOUT_MS = 30 * 60_000;

export interface GitOptions {
  cwd?: string;
  /** Git sees none of Sluice's variables but these. */
  env?: NodeJS.ProcessEnv;
  input?: string;
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** Any exit code is a result. */
export function tryGit(args: string[], { cwd, env, input }: GitOptions = {}): Promise<GitResult> {
  const options = {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', LC_ALL: 'C', ...env },
    maxBuffer: OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
  };
  return new Promise((resolve, reject) => {
    const child = execFile('git', [...HARMLESS, ...args], options, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (typeof code === 'number') resolve({ code, stdout, stderr });
      else reject(new Error(`git could not be run, or did not end: ${code ?? error?.signal}`));
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}

export function outputOf({ code, stdout, stderr }: GitResult): string {
  if (code !== 0) throw new Error(`git failed: ${stderr.trim()}`);
  return stdout;
}

export const git = async (...args: string[]): Promise<string> => outputOf(await tryGit(args));
