import MarkdownIt from 'markdown-it';
import type { Task } from './task.schema';

/** The rows of the Backlog table. */
export function readTasks(text: string): Task[] {
  const rows: string[][] = [];
  const tokens = new MarkdownIt().parse(text, {});
  tokens.forEach((token, at) => {
    if (token.type === 'tr_open') rows.push([]);
    if (token.type === 'td_open') rows.at(-1)?.push(tokens[at + 1]?.content ?? '');
  });
  return rows.flatMap(([id, title, , on]) => {
    if (!id || !title) return [];
    const depends_on = on?.match(/\w[\w.-]*/g) ?? [];
    return [{ id, title, done: false, depends_on, acceptance_criteria: [title], prompt: title }];
  });
}
