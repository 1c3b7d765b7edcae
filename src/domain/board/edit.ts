/** Making a row and changing one. A new row is a blank one that is changed at once, so both keep the same rules. */
import { AGENTS, isIn } from '../actor';
import { invalid, refuse, type Refused } from '../decision';
import { LIMITS } from '../limits';
import { jsonBytes } from '../text';
import { checkNoDodge, checkNothingOpenBelow, LOOK } from './asks';
import { rowInTheWay, type BoardEvent } from './board';
import { checkCircle } from './circle';
import { busy, checkNotLost, isOwner, takenFrom } from './claim';
import type { Given } from './commands.schema';
import { estimateMs } from './durations';
import { checkOwnRow } from './following';
import { relinked } from './links';
import { isLook, parentOf, type Row } from './row';
import { changed, checkRoom, newRow, rowId, wrongState, type Scene, type Verdict } from './scene';

type Edit = Omit<Given<'update'>, 'name' | 'id'>;

export function checkEditShape({ estimate, verify, actor }: Edit): Refused | undefined {
  if (estimate && estimateMs(estimate) === undefined) {
    return invalid({
      path: 'estimate',
      message: `"${estimate}" is not a duration in m, h, d or w, such as 30m, 1.5h or 2 days`,
    });
  }
  if (verify !== 'user' || actor.role !== 'worker') return undefined;
  return refuse('forbidden', "a worker may not ask for the user's look (verify); leave it out, or ask the lead");
}

export function create(scene: Scene, command: Given<'create'>): Verdict {
  const { board } = scene;
  const id = rowId(board.project, scene.command_id ?? board.rowsMade);
  // The command is a repeat, from so long ago that its verdict is forgotten.
  if (board.rows.get(id)) return { events: [], subject: id, created: true };
  const blank = { ...newRow(scene, id, command.subject), reserved: command.reserved };
  const row = edited(scene, blank, { ...command, links_add: command.links });
  if ('refusal' in row) return row;
  const events: BoardEvent[] = [...introduction(command), { type: 'added', rows: [row] }];
  return checkRoom(board, 1, jsonBytes(row)) ?? { events, subject: id, created: true };
}

export function update(scene: Scene, before: Row, command: Given<'update'>): Verdict {
  const row = checkMayMove(scene, before, command) ?? edited(scene, before, command);
  if ('refusal' in row) return row;
  const { path, ...changes } = row;
  const isTakenAway = before.status === 'in_progress' && row.owner !== before.owner && !isOwner(before, scene.actor);
  const body = `${scene.actor.name} took it from you. Stop working on it.`;
  const { events } = changed(
    before,
    { ...changes, ...(path !== before.path && { path }), ...(isTakenAway && { lost_by: takenFrom(before) }) },
    isTakenAway ? { to: before.owner, kind: 'taken_back', body } : undefined,
  );
  // A full board must still let its rows move on.
  const growth = textBytes(row) - textBytes(before);
  return checkRoom(scene.board, 0, growth) ?? { events: [...introduction(command), ...events], subject: row.id };
}

const textBytes = ({ subject, active_form, detail, links, depends_on }: Row): number =>
  jsonBytes([subject, active_form, detail, links, depends_on]);

function introduction({ owner, owner_role: role }: Edit): BoardEvent[] {
  return owner && role ? [{ type: 'introduced', seat: { name: owner, role } }] : [];
}

/** What stands against this actor's changing a row that exists. */
function checkMayMove(scene: Scene, row: Row, edit: Edit): Refused | undefined {
  const isAgent = isIn(AGENTS, scene.actor);
  const differs = <Value>(given: Value | null | undefined, present: Value): boolean =>
    given !== undefined && (given ?? undefined) !== present;
  const status = differs(edit.status, row.status);
  const owner = differs(edit.owner, row.owner);
  const verify = differs(edit.verify, row.verify ?? 'none');
  const parent = differs(edit.parent && scene.named(edit.parent).id, parentOf(row));
  const withdraws =
    edit.status === 'canceled' && Boolean(edit.detail?.trim()) && edit.detail?.trim() !== row.detail?.trim();

  if (isAgent && verify && edit.verify === 'none') {
    return refuse(
      'forbidden',
      `no agent may take the user's look off task ${row.id}; complete it, and the user is asked`,
    );
  }
  if (isAgent && row.reserved && (edit.status === 'in_progress' || (owner && edit.owner))) {
    return wrongState(row, 'is reserved for a person; take another row');
  }
  return (
    (status || owner || verify ? checkOwnRow(row) : undefined) ??
    (edit.status === undefined ? undefined : checkNotLost(row, scene.actor)) ??
    ((status || owner || parent) && !withdraws ? checkNoDodge(scene, row) : undefined)
  );
}

function edited(scene: Scene, before: Row, edit: Edit): Row | Refused {
  const described = withDescription(before, edit);
  if (described.links.length > LIMITS.listItems) {
    return invalid({ path: 'links_add', message: `a row has at most ${LIMITS.listItems} links; remove some` });
  }
  const tied = withTies(scene, described, edit);
  return 'refusal' in tied ? tied : withStanding(scene, before, tied, edit);
}

function withDescription(row: Row, edit: Edit): Row {
  const { subject = row.subject, verify = row.verify, links_add = [], links_remove = [] } = edit;
  const { active_form = row.active_form, detail = row.detail, estimate = row.estimate, rank = row.rank } = edit;
  return {
    ...row,
    subject,
    verify,
    active_form: active_form ?? undefined,
    detail: detail || undefined,
    estimate: estimate ?? undefined,
    rank: rank ?? undefined,
    links: relinked(row.links, links_add, links_remove),
  };
}

/** Its parent and its dependencies. */
function withTies({ board, named }: Scene, before: Row, edit: Edit): Row | Refused {
  if (edit.parent === undefined && edit.depends_on === undefined) return before;
  const row = { ...before };
  if (edit.depends_on) {
    const needed = edit.depends_on.map(named);
    row.depends_on = [...new Set(needed.map(({ id }) => id))];
    row.unmet = [...new Set(needed.flatMap(({ id, status }) => (status === 'completed' ? [] : [id])))];
  }
  const parent = edit.parent ? named(edit.parent) : undefined;
  if (parent?.archived)
    return wrongState(parent, 'is archived, and takes no more rows; reopen it, or choose another parent');
  if (edit.parent !== undefined && parent?.id !== parentOf(before))
    row.path = parent ? [...parent.path, parent.id] : [];

  const circle = checkCircle(board, row);
  if (circle || row.path === before.path) return circle ?? row;
  const deepest = board.rows.treeOf(before).reduce((most, { path }) => Math.max(most, path.length), 0);
  if (deepest - before.path.length + row.path.length < LIMITS.planDepth) return row;
  return invalid({ path: 'parent', message: `rows nest at most ${LIMITS.planDepth} deep; choose a parent higher up` });
}

/** Its status, its owner and its wait. */
function withStanding(scene: Scene, before: Row, tied: Row, edit: Edit): Row | Refused {
  const { board, actor } = scene;
  const { owner = before.owner, status = before.status } = edit;
  const row: Row = { ...tied, owner: owner ?? undefined, status };
  if (status === 'waiting' && before.status !== 'waiting') {
    return invalid({ path: 'status', message: 'a row waits for something; have its owner call wait, with the kind' });
  }
  if (before.status === 'completed' && status !== 'completed') row.attested = undefined;

  if (status === 'in_progress' && !row.demand) {
    if (edit.owner === null) row.status = 'pending';
    else row.owner ??= actor.name;
    const role = row.owner === actor.name ? actor.role : edit.owner_role;
    const other = row.owner === undefined ? undefined : rowInTheWay(board, row.owner, row.id, role);
    if (other) return busy(row.owner ?? '', other);
  }
  if (status === 'completed') {
    const owesLook = row.verify === 'user' && before.status !== 'completed' && !isLook(before);
    if (owesLook && before.waiting) {
      return wrongState(
        before,
        `owes the user a look, and still waits on a ${before.waiting.kind}; end that wait first`,
      );
    }
    const open = checkNothingOpenBelow(board, { ...row, status: before.status });
    if (open) return open;
    if (owesLook) Object.assign(row, LOOK);
  }

  const waiting = row.status === 'waiting' ? row.waiting : undefined;
  if (edit.parked && !waiting) return wrongState(before, `is ${row.status}, and only a waiting row can be parked`);
  return { ...row, waiting: waiting && { ...waiting, parked: edit.parked ?? waiting.parked } };
}
