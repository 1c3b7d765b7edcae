/** What a tool gives back, for each kind of operation: a command, a record, a document, a list or the board. */
import type { z } from 'zod';
import { mediaTypeOf, type Operation } from '../operation';
import { inputSchemaOf } from './arguments';
import { Excerpt, excerptOf, Part, partOf, shortened } from './fitting';
import { nameOf, readerOf } from './names';
import { howToGoOn, pageThatFits } from './pages';
import { perform, type Arguments, type Seat } from './seat';
import { listTasks, OneRow } from './task-list';

interface Manner {
  /** The arguments that the tool takes besides the operation's. */
  more?: z.ZodType;
  answer: (operation: Operation, values: Arguments, seat: Seat, excerpt: Excerpt) => Promise<string>;
}

const command: Manner = {
  async answer(operation, values, seat) {
    const { status, body } = await perform(operation, values, seat);
    const { id } = body as { id?: string };
    const reader = readerOf(operation) + (id === undefined ? '' : ` with id ${id}`);
    if (status !== 202) return JSON.stringify(shortened(body as object, reader));
    return (
      'Not applied yet: Sluice has kept the command, and decides it once its worker is back. It may still be refused. ' +
      `Do not send it again; call ${reader} later to see what became of it.`
    );
  },
};

const record: Manner = {
  more: Excerpt,
  async answer(operation, values, seat, excerpt) {
    const body = (await perform(operation, values, seat)).body as object;
    return excerptOf(body, excerpt) ?? JSON.stringify(shortened(body, `${readerOf(operation)} with this id`));
  },
};

const document: Manner = {
  more: Part,
  answer: async (operation, values, seat, { part }) =>
    partOf((await perform(operation, values, seat)).body as string, part),
};

/** An item that is too long comes on a page of its own, so `field` is of a page's first. */
const list: Manner = {
  more: Excerpt,
  async answer(operation, values, seat, excerpt) {
    const page = await pageThatFits(operation, values, seat, (item) => item);
    const items = page.items.map((item) => shortened(item, `${nameOf(operation.id)} with the same arguments`));
    const more = page.next_cursor && howToGoOn(page.next_cursor);
    return (page.items[0] && excerptOf(page.items[0], excerpt)) ?? JSON.stringify({ ...page, items, more });
  },
};

const board: Manner = { more: OneRow, answer: (_operation, values, seat, excerpt) => listTasks(values, excerpt, seat) };

export function mannerOf({ id, method, query, reply }: Operation): Manner {
  if (id === 'task.list') return board;
  if (method !== 'get') return command;
  if (mediaTypeOf(reply) !== 'application/json') return document;
  return 'cursor' in inputSchemaOf(query).properties ? list : record;
}
