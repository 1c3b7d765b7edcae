import type { Operation } from '../operation';
import { demandOperations } from './demands';
import { documentOperations } from './documents';
import { issueOperations } from './issues';
import { projectOperations } from './projects';
import { tokenOperations } from './tokens';

export const operations: Operation[] = [
  ...demandOperations,
  ...documentOperations,
  ...issueOperations,
  ...projectOperations,
  ...tokenOperations,
];
