import type { Finding } from '../domain/demand/evaluation.schema';
import type { Stage } from '../domain/demand/stages';
import { examine } from './evaluate';
import { tasksOf } from './tasks';
import type { Task } from './tasks/task.schema';

export interface Check {
  ok: boolean;
  findings: Finding[];
  tasks?: Task[];
}

/** An evaluation as its author wants it: whether the document would be taken, and which tasks are read from it. */
export function checkDocument(stage: Stage, text: string): Check {
  const { evaluation, list } = examine(stage, text);
  const { findings } = evaluation;
  const ok = findings.every(({ severity }) => severity !== 'critical');
  return { ok, findings, tasks: list && tasksOf(list) };
}
