import { readdirSync, readFileSync } from 'node:fs';

function describeProcess(pid) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const parent = Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[1]);
    return [{ pid: Number(pid), parent, command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') }];
  } catch {
    return []; // It has just ended
  }
}

/** The living processes, on Linux, whose command line holds the text. A path of the test's own picks out its own. */
export const processesWith = (text) =>
  readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(describeProcess)
    .filter(({ command }) => command.includes(text));
