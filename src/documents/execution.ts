import type { Brief } from './brief';
import { templateDocument } from './template';

export const executionDocument = (brief: Brief): string => templateDocument(brief);
