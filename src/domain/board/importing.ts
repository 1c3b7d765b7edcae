import { invalid, type Refused } from '../decision';
import { LIMITS } from '../limits';
import { jsonBytes } from '../text';
import type { Given, ImportedRow } from './commands.schema';
import type { Row } from './row';
import { checkRoom, newRow, rowId, type Scene, type Verdict } from './scene';

/** The API reads a task list with better words for its faults. This is for a list that came as a signal. */
function checkOrder(rows: ImportedRow[]): Refused | undefined {
  const needs = rows.map(({ depends_on }) => new Set(depends_on));
  for (const [position, { parent }] of rows.entries()) {
    if (parent === undefined) continue;
    if (parent >= position) return invalid({ path: `rows.${position}.parent`, message: 'must be an earlier row' });
    needs[parent]?.add(position);
  }
  const free = new Set(needs.flatMap((needed, position) => (needed.size === 0 ? [position] : [])));
  for (const ended of free) {
    for (const [position, needed] of needs.entries()) if (needed.delete(ended) && needed.size === 0) free.add(position);
  }
  return free.size === rows.length
    ? undefined
    : invalid({ path: 'rows', message: 'some depend on a missing row, or form a circle' });
}

/** All or nothing: the epic and its rows are one event. */
export function importRows(scene: Scene, { subject, rows: listed }: Given<'import'>): Verdict {
  const { board } = scene;
  const idOf = (position: number | 'epic'): string =>
    rowId(board.project, scene.command_id ?? board.rowsMade, position);
  const epic = newRow(scene, idOf('epic'), subject);
  if (board.rows.get(epic.id)) return { events: [], subject: epic.id, created: true };
  const misordered = checkOrder(listed);
  if (misordered) return misordered;

  const ids = listed.map((_row, position) => idOf(position));
  const idsOf = (positions: number[]): string[] => [...new Set(positions)].flatMap((position) => ids[position] ?? []);
  const rows: Row[] = [];
  for (const [position, { subject: title, detail, estimate, done, parent = -1, depends_on }] of listed.entries()) {
    const above = rows[parent] ?? epic;
    if (above.path.length + 1 >= LIMITS.planDepth) {
      return invalid({ path: 'document', message: `with their epic, rows nest at most ${LIMITS.planDepth} deep` });
    }
    rows.push({
      ...newRow(scene, ids[position] ?? '', title, position + 1),
      status: done ? 'completed' : 'pending',
      detail,
      estimate,
      path: [...above.path, above.id],
      depends_on: idsOf(depends_on),
      unmet: idsOf(depends_on.filter((needed) => !listed[needed]?.done)),
    });
  }
  const tree = [epic, ...rows];
  return (
    checkRoom(board, tree.length, jsonBytes(tree)) ?? {
      events: [{ type: 'added', rows: tree }],
      subject: epic.id,
      created: true,
    }
  );
}
