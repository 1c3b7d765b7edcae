/** The commands that an agent may not use. Sluice commits, pushes and merges, and it alone talks to the forge. */
import type { Agent } from './agent';

const COMMIT = 'git commit';
const NEVER = ['git push', 'git merge', 'gh pr merge', 'glab mr merge', 'tea pr merge', 'tea pulls merge'];
const BY_DEFAULT = [COMMIT, 'gh', 'glab', 'tea'];

/** `commit`, `push` and `merge` stand for git's. */
export function commandOf(written: string): string {
  const command = written.trim().split(/\s+/).join(' ');
  return ['commit', 'push', 'merge'].includes(command) ? `git ${command}` : command;
}

const isUnder = (command: string, start: string): boolean => command.startsWith(`${start} `);

export function withheldOf(denied: string[], granted: string[]): string[] {
  const all = [...new Set([...BY_DEFAULT.filter((command) => !granted.includes(command)), ...NEVER, ...denied])];
  return all.filter((command) => !all.some((start) => isUnder(command, start)));
}

/** Says why a command cannot be granted. The CLIs let a denial win, so no part of a withheld command can be lifted. */
export function faultOfGrant(command: string, withheld: string[]): string | undefined {
  if (NEVER.some((never) => command === never || isUnder(command, never))) return 'a push or a merge is never granted';
  const start = withheld.find((denied) => command === denied || isUnder(command, denied));
  if (start === undefined) return undefined;
  return start === command ? 'it is also denied' : `all of ${start} is withheld, and can be granted only as a whole`;
}

export const mayCommit = ({ granted }: Agent): boolean => granted.includes(COMMIT);
