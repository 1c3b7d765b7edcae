import type { Block } from '../markdown/blocks';

/** A dependency in the list's own words. */
export interface Statement {
  text: string;
  line: number;
  /** A `cell` holds nothing but ids, a `label` may hold prose too, and a `hint` ("after …") is mostly prose. */
  form: 'cell' | 'label' | 'hint';
}

/** A row or a box as it is written, before anything that it refers to is looked up. */
export interface Entry {
  id: string;
  /** Whole, however long. */
  title: string;
  done: boolean;
  line: number;
  parent?: Entry;
  children: Entry[];
  /** Only a box has a place in an order. */
  place?: { parallel: boolean; heading?: Block };
  statements: Statement[];
  estimate?: string;
  /** What the entry says besides its title: a box's bullets, or a row's other cells. */
  details: string;
  criteria: string[];
  /** The blocks that it was read from. */
  blocks: Block[];
}

export const ancestorsOf = ({ parent }: Entry): Entry[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

/** The entry and every box above it, the nearest first. */
export const lineageOf = (entry: Entry): Entry[] => [entry, ...ancestorsOf(entry)];

export const isLeaf = ({ children }: Entry): boolean => children.length === 0;

export const leavesOf = (entry: Entry): Entry[] => (isLeaf(entry) ? [entry] : entry.children.flatMap(leavesOf));

/** How a finding names an entry. */
export const mention = ({ id, line }: Entry): string => `${id} (line ${line})`;
