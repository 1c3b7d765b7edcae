import { firstIndex } from '../sorted';
import { jsonBytes } from '../text';
import { byPlace, isOpen, isQueued, isReady, parentOf, type Row, type RowStatus } from './row';

type OfSeat = 'owned_by' | 'occupying' | 'queued_for';
type OfRow = 'children' | 'open_children' | 'completed_children' | 'below' | 'ready_below' | 'needing';

export type ListName =
  'all' | 'ready' | 'waking' | RowStatus | `${OfSeat | OfRow | 'starting' | 'following'}:${string}`;

export const BUCKET_CHARS = 2;

function listsOf(row: Row): ListName[] {
  const { id, status, owner, held_by, waiting } = row;
  const parent = parentOf(row);
  const ready = isReady(row);
  const lists: ListName[] = ['all', status, `starting:${id.slice(0, BUCKET_CHARS)}`];
  if (ready) lists.push('ready');
  if (row.issue) lists.push(`following:${row.issue.id}`);
  if (row.wake_at !== undefined) lists.push('waking');
  if (owner !== undefined) lists.push(`owned_by:${owner}`);
  if (isQueued(row)) lists.push(`queued_for:${owner}`);
  for (const seat of new Set([held_by, status === 'in_progress' ? owner : undefined])) {
    if (seat !== undefined) lists.push(`occupying:${seat}`);
  }
  if (parent !== undefined) lists.push(`children:${parent}`);
  if (parent !== undefined && isOpen(row)) lists.push(`open_children:${parent}`);
  if (parent !== undefined && status === 'completed') lists.push(`completed_children:${parent}`);
  for (const above of row.path) lists.push(`below:${above}`, ...(ready ? [`ready_below:${above}` as const] : []));
  for (const needed of new Set([...row.depends_on, waiting?.on])) {
    if (needed !== undefined) lists.push(`needing:${needed}`);
  }
  return lists;
}

const byWaking = (a: Row, b: Row): number => Number(a.wake_at) - Number(b.wake_at) || a.number - b.number;

/**
 * Rows, and a sorted list for each question that the rules ask of them, so that no command looks at the whole board.
 * `waking` is in the order of `wake_at`, and all others in the board's.
 */
export class Rows {
  bytes = 0;
  readonly #entries = new Map<string, { row: Row; bytes: number }>();
  readonly #lists = new Map<ListName, Row[]>();

  constructor(rows: readonly Row[] = []) {
    for (const row of rows) this.put(row);
  }

  get(id: string | undefined): Row | undefined {
    return id === undefined ? undefined : this.#entries.get(id)?.row;
  }

  /** The list itself, which changes with the rows. */
  in(name: ListName): readonly Row[] {
    return this.#lists.get(name) ?? [];
  }

  has(name: ListName): boolean {
    return this.#lists.has(name);
  }

  /** A row, and all below it. */
  treeOf(row: Row): Row[] {
    return [row, ...this.in(`below:${row.id}`)];
  }

  put(row: Row): void {
    this.remove(row.id);
    const bytes = jsonBytes(row);
    this.#entries.set(row.id, { row, bytes });
    this.bytes += bytes;
    for (const name of listsOf(row)) {
      const list = this.#lists.get(name);
      if (list) list.splice(placeIn(list, name, row), 0, row);
      else this.#lists.set(name, [row]);
    }
  }

  remove(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    this.bytes -= entry.bytes;
    for (const name of listsOf(entry.row)) {
      const list = this.#lists.get(name) ?? [];
      list.splice(placeIn(list, name, entry.row), 1);
      if (list.length === 0) this.#lists.delete(name);
    }
  }
}

function placeIn(list: Row[], name: ListName, row: Row): number {
  const compare = name === 'waking' ? byWaking : byPlace;
  return firstIndex(list, (other) => compare(other, row) >= 0);
}
