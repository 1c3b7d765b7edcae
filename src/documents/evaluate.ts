import { digest } from '../domain/digest';
import type { Evaluation, Finding } from '../domain/demand/evaluation.schema';
import type { Stage } from '../domain/demand/stages';
import { nameIn, sectionsOf } from './sections';
import { readTasks } from './tasks';

export function evaluate(stage: Stage, text: string): Evaluation {
  const findings = sectionsOf(stage)
    .filter((name) => !text.includes(`# ${name}`) && !text.includes(`# ${nameIn('pt', name)}`))
    .map((name): Finding => ({ severity: 'critical', message: `The section "${name}" is missing.` }));
  if (stage === 'prd') return { findings, requirements: [] };
  if (stage !== 'tasks') return { findings };
  const plan = readTasks(text).map(({ id, title, done, depends_on, prompt, acceptance_criteria }) => {
    return { id, title, done, waits_for: depends_on, covers: [], digest: digest(title, prompt, acceptance_criteria) };
  });
  return { findings, plan };
}
