import path from 'node:path';

const quoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** A shell command for after each tool call. An agent that is deep in its work forgets to look at the control file. */
export const CONTROL_HOOK = [process.execPath, path.join(__dirname, 'show-control.js')].map(quoted).join(' ');
