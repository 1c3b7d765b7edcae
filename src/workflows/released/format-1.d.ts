import type { Release } from './release';

export const workflows: Release['workflows'];
export const witnessInterceptors: Release['witnessInterceptors'];
