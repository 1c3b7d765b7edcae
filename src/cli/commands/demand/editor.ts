import { spawnSync } from 'node:child_process';
import { variable } from '../../../service/environment';
import { Failure, UsageError } from '../../errors';

export function findEditor(): string {
  const editor = variable('VISUAL') ?? variable('EDITOR') ?? (process.stdin.isTTY ? 'vi' : undefined);
  if (editor !== undefined) return editor;
  throw new UsageError('there is no editor to open; set EDITOR, or give the text with --file');
}

/** Through the shell, as git does it, since the variable may hold arguments: `code --wait`. */
export function runEditor(editor: string, file: string): void {
  const { status, signal } = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
  if (status !== 0) throw new Failure(`the editor (${editor}) ended with ${signal ?? status}, so nothing was sent`);
}
