import type { RowBodies, RowRecord } from '../api/types';
import { actionsAt, reason, type Action } from './action';

export const newRow = (parent?: string): Action[] =>
  actionsAt<RowBodies>('', {
    create: {
      route: '/tasks',
      label: 'New row',
      rank: 'primary',
      fields: [
        { name: 'subject', label: 'Subject', kind: 'line' },
        { name: 'detail', label: 'All that whoever takes it needs to know', isOptional: true },
        { name: 'estimate', label: 'Estimate, such as 2h', kind: 'line', isOptional: true },
      ],
      fixed: { parent },
    },
  });

export function rowActions(row: Partial<RowRecord> & Pick<RowRecord, 'id'>): Action[] {
  const { id, reserved } = row;
  const route = `/tasks/${id}`;
  return actionsAt<RowBodies>(route, {
    approve: { label: 'Approve', rank: 'primary' },
    send_back: { label: 'Send back', rank: 'plain', fields: [reason('What has to change', true)] },
    answer: {
      label: 'Answer',
      rank: 'primary',
      about: row.waiting?.detail,
      fields: [{ name: 'answer', label: 'Your decision' }],
    },
    reopen: { label: 'Reopen', rank: 'plain' },
    claim: { label: 'Claim', rank: 'plain', route: '/tasks/claim', fixed: { id } },
    reserve: {
      label: reserved ? 'Free for agents' : 'Reserve for a person',
      rank: 'plain',
      fixed: { reserved: !reserved },
    },
    update: {
      label: 'Edit',
      route,
      method: 'PATCH',
      fields: [
        { name: 'subject', label: 'Subject', kind: 'line', initial: row.subject },
        {
          name: 'status',
          label: 'Status',
          kind: 'choice',
          choices: ['pending', 'in_progress', 'completed', 'failed'],
          initial: row.status,
        },
        { name: 'owner', label: 'Owner', kind: 'line', initial: row.owner, clears: true },
        { name: 'rank', label: 'Rank; lower comes first', kind: 'number', initial: row.rank?.toString(), clears: true },
        { name: 'detail', label: 'Detail', initial: row.detail, clears: true },
      ],
    },
    cancel: { label: 'Cancel the row', isDangerous: true, fields: [reason('Why', true)] },
    delete: {
      label: 'Delete',
      route,
      method: 'DELETE',
      isDangerous: true,
      about: 'The row goes, with all below it. This cannot be undone.',
    },
  });
}
