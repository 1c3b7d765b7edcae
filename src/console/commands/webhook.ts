import { actionsAt, type Action } from './action';

/** The service lists no commands for a webhook. So everyone sees both, and it refuses a role that may not give them. */
export const webhookActions = (id: string): Action[] =>
  actionsAt<Record<'retry' | 'dismiss', object>>(`/webhooks/${id}`, {
    retry: { label: 'Retry' },
    dismiss: {
      label: 'Dismiss',
      isDangerous: true,
      about: 'The events that could not be delivered are forgotten. This cannot be undone.',
    },
  });
