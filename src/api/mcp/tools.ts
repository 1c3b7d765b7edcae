/** Makes a tool of an operation. Its arguments, its roles and what it does are the operation's own. */
import type { z } from 'zod';
import { invalid, refuse } from '../../domain/decision';
import { parseFields } from '../../domain/field-errors';
import type { RunRecord } from '../../domain/run/record.schema';
import { mediaTypeOf, type Operation } from '../operation';
import { operations } from '../operations';
import { raise } from '../problem';
import { isOpenTo } from '../run-access';
import type { Caller } from '../tokens';
import { inputSchemaOf, understand, type InputSchema } from './arguments';
import { Excerpt, excerptOf, Part, partOf, shortened } from './fitting';
import { howToGoOn, pageThatFits } from './pages';
import { perform, type Arguments, type Seat } from './seat';
import { listTasks, OneRow } from './task-list';

export interface Tool {
  name: string;
  operation: Operation;
  /** The tool that reads what this one changes. */
  reader: string;
  inputSchema: InputSchema;
  call: (sent: Arguments, seat: Seat) => Promise<string>;
}

const TASK_VERBS = ['create', 'update', 'list', 'delete', 'claim', 'wait', 'attest'];

const RUN_VERBS = ['sign', 'mail', 'read_mail', 'ask', 'acquire', 'release', 'release_all'];

const isOfRun = ({ id }: Operation): boolean => id.startsWith('run.');

/** No tool has a verdict to look up, a refusal names the commands that fit, and the board's other operations are for people. */
function isOffered({ id }: Operation): boolean {
  const [noun, verb = ''] = id.split('.');
  if (noun === 'run') return RUN_VERBS.includes(verb);
  return noun === 'task'
    ? TASK_VERBS.includes(verb)
    : (noun === 'issue' || noun === 'demand') && verb !== 'verdict' && verb !== 'commands';
}

const nameOf = (id: string): string =>
  id === 'task.attest' ? 'tasks__approve' : id.replace('.', id.startsWith('run.') ? '__' : 's__');

const readerOf = ({ id }: Operation): string =>
  nameOf(id.startsWith('task.') ? 'task.list' : id.replace(/\..*/, '.show'));

/** How a kind of operation is answered, and the arguments that this takes besides the operation's. */
interface Manner {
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

function mannerOf({ id, method, query, reply }: Operation): Manner {
  if (id === 'task.list') return board;
  if (method !== 'get') return command;
  if (mediaTypeOf(reply) !== 'application/json') return document;
  return 'cursor' in inputSchemaOf(query).properties ? list : record;
}

/** Its run is the token's, so it takes no id. */
function runToolOf(operation: Operation): Tool {
  const inputSchema = inputSchemaOf(operation.query, operation.body);
  return {
    name: nameOf(operation.id),
    operation,
    reader: nameOf('run.read_mail'),
    inputSchema,
    async call(sent, seat) {
      const id = seat.caller.run?.id ?? raise(refuse('forbidden', 'the run__* tools are for an agent inside a run'));
      const { status, body } = await perform(operation, { ...understand(sent, inputSchema), id }, seat);
      if (status === 202)
        return 'Sluice has kept the call, and takes it once its worker is back. Do not send it again.';
      return JSON.stringify(operation.id === 'run.sign' ? { signed: (body as RunRecord).ledger.at(-1)?.status } : body);
    },
  };
}

function toolOf(operation: Operation): Tool {
  if (isOfRun(operation)) return runToolOf(operation);
  const { more, answer } = mannerOf(operation);
  const inputSchema = inputSchemaOf(operation.params, operation.query, operation.body, more);
  return {
    name: nameOf(operation.id),
    operation,
    reader: readerOf(operation),
    inputSchema,
    async call(sent, seat) {
      const values = understand(sent, inputSchema);
      if (!more) return answer(operation, values, seat, {});
      const { field, part, ...own } = values;
      const excerpt = parseFields(Excerpt, { field, part });
      return 'errors' in excerpt ? raise(invalid(...excerpt.errors)) : answer(operation, own, seat, excerpt.value);
    },
  };
}

export const TOOLS: Tool[] = operations.filter(isOffered).map(toolOf);

export const toolsFor = (caller: Caller): Tool[] =>
  TOOLS.filter(
    ({ operation }) =>
      (operation.who?.includes(caller.role) ?? true) &&
      isOpenTo(operation, caller) &&
      (caller.run !== undefined || !isOfRun(operation)),
  );
