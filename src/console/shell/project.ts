import { createContext, use } from 'react';
import type { ProjectRecord } from '../api/types';

export const ProjectContext = createContext<ProjectRecord | undefined>(undefined);

export function useProject(): ProjectRecord {
  const project = use(ProjectContext);
  if (!project) throw new Error('this part is only for the pages of a project');
  return project;
}
