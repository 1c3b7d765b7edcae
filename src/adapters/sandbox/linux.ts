/** The sandbox on Linux: bubblewrap, with namespaces of its own for files, processes and the network. */
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { findProgram } from '../process/programs';
import type { Confinement, Wrapped } from './confinement';
import { mountArguments, mountsOf, type Mount } from './mounts';

/** Root is this user inside, since PostgreSQL and others refuse to run as root. */
const IN_PLACE_OF_ROOT = { name: 'sluice', id: 1000 };
const TEMPORARY_FOLDERS = ['/tmp', '/var/tmp'];
const READ_BY_OTHERS = 0o004;

/** The name under which a sandboxed program runs. */
export const sandboxUser = (name: string | undefined): string =>
  process.getuid?.() === 0 || name === undefined ? IN_PLACE_OF_ROOT.name : name;

/** Mounting a folder read-only does not keep anyone from connecting to a socket in it. */
function listeningSockets(): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  return Array.from(paths, ([, file = '']) => file);
}

/** What only root may read, such as `/etc/shadow`. Inside, a worker that is root still owns it. */
function privateFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [];
    const file = path.join(folder, entry.name);
    const mode = lstatSync(file, { throwIfNoEntry: false })?.mode;
    if (mode === undefined) return [];
    if ((mode & READ_BY_OTHERS) === 0) return [file];
    return entry.isDirectory() ? privateFilesIn(file) : [];
  });
}

/** Java, ssh and PostgreSQL take the home from the user database, and not from `HOME`. */
function passwdWith(name: string, uid: number, gid: number, home: string): string {
  const others = readFileSync('/etc/passwd', 'utf8')
    .split('\n')
    .filter((line) => line.split(':')[0] !== name && line.split(':')[2] !== String(uid));
  return [`${name}:x:${uid}:${gid}::${home.replace(/[:\n]/g, '_')}:/bin/sh`, ...others].join('\n');
}

/** `scratch` is an empty folder, which the caller removes afterwards. */
export function wrapForLinux(
  command: string[],
  confinement: Confinement,
  { scratch, home, user }: { scratch: string; home: string; user?: string },
): Wrapped {
  const bwrap = findProgram('bwrap');
  if (bwrap === undefined) return { missing: 'there is no bwrap on the PATH' };
  const isRoot = process.getuid?.() === 0;
  const [uid, gid] = [process.getuid?.(), process.getgid?.()].map((id) => (isRoot ? IN_PLACE_OF_ROOT.id : (id ?? 0)));

  const own = [...TEMPORARY_FOLDERS, '/etc/passwd'].map((file, index): Mount => {
    const source = path.join(scratch, String(index));
    if (TEMPORARY_FOLDERS.includes(file)) mkdirSync(source);
    else writeFileSync(source, passwdWith(sandboxUser(user), uid ?? 0, gid ?? 0, home));
    return { kind: 'own', path: file, source };
  });
  const empty = path.join(scratch, 'empty');
  writeFileSync(empty, '');
  const hidden = [...confinement.hidden, ...listeningSockets(), ...(isRoot ? privateFilesIn('/etc') : [])];
  const mounts = mountsOf({ ...confinement, hidden }, own).filter((mount) => mount.path !== '/var/run');

  const args = [
    ['--unshare-all', '--unshare-user', '--uid', String(uid), '--gid', String(gid), '--cap-drop', 'ALL'],
    ['--die-with-parent', '--new-session', '--dev', '/dev', '--proc', '/proc'],
    // Debian's PostgreSQL makes its socket there.
    ['--tmpfs', '/run', '--dir', '/run/postgresql', '--symlink', '/run', '/var/run'],
    mountArguments(mounts, empty),
    ['--remount-ro', '/'],
  ];
  return { command: [bwrap, ...args.flat(), '--', ...command], temporary: '/tmp' };
}
