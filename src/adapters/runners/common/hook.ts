const quoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** A shell command for after each tool call. An agent that is deep in its work forgets to look at the control file. */
export const CONTROL_HOOK = [process.execPath, require.resolve('./show-control')].map(quoted).join(' ');
