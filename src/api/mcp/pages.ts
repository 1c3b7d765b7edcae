import type { Operation } from '../operation';
import { fits, ROOM_CHARS, sizeOf } from './fitting';
import { perform, type Arguments, type Seat } from './seat';

export interface Page {
  items: object[];
  next_cursor?: string;
}

/** Only the API can make a cursor, so a page that is too long is asked for again, with fewer items. */
export async function pageThatFits(
  operation: Operation,
  values: Arguments,
  seat: Seat,
  show: (item: object) => object,
): Promise<Page> {
  const { items: whole, next_cursor } = (await perform(operation, values, seat)).body as Page;
  const items = whole.map(show);
  if (items.length <= 1 || fits(items)) return { items, next_cursor };
  return pageThatFits(operation, { ...values, limit: countThatFits(items) }, seat, show);
}

function countThatFits(items: object[]): number {
  let size = 0;
  const tooMany = items.findIndex((item) => (size += sizeOf(JSON.stringify(item))) > ROOM_CHARS);
  return Math.max(tooMany === -1 ? items.length - 1 : tooMany, 1);
}

export const howToGoOn = (cursor: string): string =>
  `This list is cut. For the rest, repeat the call with cursor "${cursor}".`;
