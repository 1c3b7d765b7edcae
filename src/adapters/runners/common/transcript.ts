/** The lines of a transcript, which look the same for every CLI. */
import type { RunnerEvent } from '../runner';

const CALL_CHARS = 400;
const RESULT_LINES = 12;
const RESULT_LINE_CHARS = 240;
const MAX_ARGUMENT_DEPTH = 3;

/** Cuts between words. Secrets are masked later, and half of one would not be recognised. */
function clipped(text: string, max: number): string {
  if (text.length <= max) return text;
  return `${text.slice(0, Math.max(text.lastIndexOf(' ', max), 0))} …`;
}

function told(lines: string[], isSubAgent: boolean): RunnerEvent[] {
  const margin = isSubAgent ? '  | ' : '';
  return lines.length === 0 ? [] : [{ type: 'told', text: lines.map((line) => `${margin}${line}\n`).join('') }];
}

const linesOf = (text: string): string[] => (text.trim() === '' ? [] : text.trimEnd().split(/\r?\n/));

export const said = (text: string, isSubAgent = false): RunnerEvent[] => told(linesOf(text), isSubAgent);

/** What the program reports of itself. */
export const noted = (text: string): RunnerEvent[] => told([`[${text.trim()}]`], false);

export const called = (tool: string, detail: string, isSubAgent: boolean): RunnerEvent[] =>
  told([`> ${clipped(`${tool} ${detail}`.replace(/\s+/g, ' ').trim(), CALL_CHARS)}`], isSubAgent);

export function returned(result: string, isSubAgent: boolean): RunnerEvent[] {
  const lines = linesOf(result);
  const shown = lines.slice(0, RESULT_LINES).map((line) => clipped(line, RESULT_LINE_CHARS));
  if (lines.length > RESULT_LINES) shown.push(`… ${lines.length - RESULT_LINES} more lines`);
  return told(
    shown.map((line) => `    ${line}`),
    isSubAgent,
  );
}

/** A tool's arguments, as `name=value`. */
export function inWords(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value : JSON.stringify(value);
  if (depth > MAX_ARGUMENT_DEPTH) return '…';
  if (Array.isArray(value)) return value.map((item) => inWords(item, depth + 1)).join(', ');
  return Object.entries(value)
    .map(([name, field]) => `${name}=${inWords(field, depth + 1)}`)
    .join(' ');
}

/** A line that is no event comes from a wrapper or a crash, and is worth showing, unless it looks like JSON. */
export const stray = (line: string): RunnerEvent[] => (/^\s*[[{]/.test(line) ? [] : returned(line, false));
