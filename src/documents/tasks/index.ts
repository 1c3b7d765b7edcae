import { outlineOf } from '../outline';
import { isEstimate } from './estimate';
import { taskListOf } from './list';
import type { Task } from './task.schema';
import { Texts, titleOf } from './texts';

/** Every row or box of a task list, up to the limit of a plan, whatever else is wrong with the document. */
export function readTasks(text: string): Task[] {
  const outline = outlineOf('tasks', text);
  const { roster, dependencies } = taskListOf(outline);
  const texts = new Texts(outline, roster);
  return roster.entries.map((entry) => ({
    id: entry.id,
    title: titleOf(entry),
    done: entry.done,
    depends_on: (dependencies.get(entry) ?? []).map(({ id }) => id),
    ...(entry.estimate && isEstimate(entry.estimate) ? { estimate: entry.estimate } : {}),
    ...(entry.parent ? { parent: entry.parent.id } : {}),
    acceptance_criteria: texts.criteriaOf(entry),
    prompt: texts.promptOf(entry),
  }));
}
