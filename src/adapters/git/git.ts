import { Launcher } from './launching';

/** Nothing that a repository configures is run. */
const HARMLESS = [
  '--no-replace-objects',
  ...['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'diff.ignoreSubmodules=dirty', 'gc.autoDetach=false'].flatMap(
    (setting) => ['-c', setting],
  ),
];

const launcher = new Launcher();

export interface GitOptions {
  cwd?: string;
  /** Git sees none of Sluice's variables but these. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Of the input and the output. `latin1` keeps every byte, as a character of its own. */
  encoding?: 'utf8' | 'latin1';
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** Any exit code is a result. It throws only where git gave none. */
export async function tryGit(args: string[], { env, ...options }: GitOptions = {}): Promise<GitResult> {
  const { code, stdout, stderr } = await launcher.launch({
    args: [...HARMLESS, ...args],
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', LC_ALL: 'C', ...env },
    ...options,
  });
  if (typeof code === 'string') throw new Error(`git could not be run, or did not end: ${code}`);
  return { code, stdout, stderr };
}

export function outputOf({ code, stdout, stderr }: GitResult): string {
  if (code !== 0) throw new Error(`git failed: ${stderr.trim()}`);
  return stdout;
}

export const git = async (...args: string[]): Promise<string> => outputOf(await tryGit(args));

/** Settings for one call, as arguments. */
export const configured = (...settings: string[]): string[] => settings.flatMap((setting) => ['-c', setting]);
