/** The optional lists that direct whoever works on an issue: its requirements, suggestions and how to verify it. */
import type { Directions } from './commands.schema';

const FIELDS = ['requirements', 'suggestions', 'how_to_verify'] as const;

function listsOf(source: Directions, keeps: (list: string[]) => boolean): Directions {
  const lists: Directions = {};
  for (const field of FIELDS) {
    const list = source[field];
    if (list && keeps(list)) lists[field] = list;
  }
  return lists;
}

/** With the empty ones, since an empty list clears the stored one. */
export const givenDirections = (source: Directions): Directions => listsOf(source, () => true);

export const filledDirections = (source: Directions): Directions => listsOf(source, ({ length }) => length > 0);
