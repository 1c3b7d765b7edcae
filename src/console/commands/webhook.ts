import { actionsAt, type Action } from './action';

export const webhookActions = (id: string): Action[] =>
  actionsAt<Record<'retry' | 'dismiss', object>>(`/webhooks/${id}`, {
    retry: { label: 'Retry' },
    dismiss: {
      label: 'Dismiss',
      isDangerous: true,
      about: 'The events that could not be delivered are forgotten. This cannot be undone.',
    },
  });
