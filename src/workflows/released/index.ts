/** The workflow code of earlier releases, on which their histories replay. `npm run freeze` makes the files. */
import * as format1 from './format-1';
import type { Release } from './release';

export type { Release };

/** By the format of their state. */
export const RELEASES: Record<number, Release> = { 1: format1 };
