export type RecordKind = 'demand' | 'issue';

/** Where a demand or an issue lives. */
export interface Address {
  project: string;
  id: string;
}

export const workflowId = (kind: RecordKind, { project, id }: Address): string => `${kind}/${project}/${id}`;

export const inboxId = (project: string): string => `inbox/${project}`;

export const boardId = (project: string): string => `board/${project}`;

export const quotaId = (agent: string): string => `quota/${agent}`;

/** The length of an id that Sluice makes up. */
export const GENERATED_ID_CHARS = 12;
