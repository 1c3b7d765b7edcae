import type { RunBodies } from '../api/types';
import { actionsAt, reason, type Action } from './action';

const why = [reason('Why; the agent can read it', true)];

export const runActions = (id: string): Action[] =>
  actionsAt<RunBodies>(`/runs/${id}`, {
    resume: { label: 'Resume', rank: 'primary' },
    hold: { label: 'Hold', rank: 'plain' },
    interrupt: {
      label: 'Interrupt',
      rank: 'plain',
      about: 'The agent leaves itself a note and ends. That costs a round.',
      fields: why,
    },
    compact: { label: 'Compact', rank: 'plain', about: "The agent's context is compacted, and it goes on." },
    stop: {
      label: 'Stop',
      rank: 'plain',
      isDangerous: true,
      about: 'The run ends, and no further round starts.',
      fields: why,
    },
    extend: {
      label: 'Extend',
      fields: [
        { name: 'time', label: 'Time to add, such as 10m', kind: 'line', isOptional: true },
        { name: 'tokens', label: 'Tokens to add', kind: 'number', isOptional: true },
      ],
    },
  });
