import type { Clone } from '../git/clone';
import type { Forge } from './forge';
import { gitForge } from './git';

export function forgeFor(clone: Clone): Forge {
  return gitForge(clone);
}
