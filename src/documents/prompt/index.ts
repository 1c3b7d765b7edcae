import type { Continuation, Facts } from './facts';

export const promptFor = (facts: Facts): string => JSON.stringify(facts, undefined, 2);

export const continuationFor = (facts: Facts, why: Continuation): string => `${why} ${facts.control_file}`;
