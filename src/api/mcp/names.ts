import type { Operation } from '../operation';

/** `issue.show` is the tool `issues__show`, and `run.sign` is `run__sign`. */
export const nameOf = (id: string): string =>
  id === 'task.attest' ? 'tasks__approve' : id.replace('.', id.startsWith('run.') ? '__' : 's__');

/** The tool that reads what this operation changes. */
export const readerOf = ({ id }: Operation): string =>
  nameOf(id.startsWith('task.') ? 'task.list' : id.replace(/\..*/, '.show'));
