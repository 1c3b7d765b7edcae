import { evaluate } from '../../src/documents/evaluate';
import { readTasks } from '../../src/documents/tasks';
import { backlog, criticalIn, document, findingsOf, fixture, lineOf, lines, tasksBy, times } from './samples';

const fourthDependsOn = (cell: string): string =>
  backlog(['T-01', 'One'], ['T-02', 'Two'], ['T-03', 'Three'], ['T-04', 'Four', cell]);

test('a Portuguese table is read whatever the order of its columns', () => {
  const text = fixture('backlog.pt.md');
  expect(evaluate('tasks', text).findings).toEqual([]);
  expect(readTasks(text)).toMatchObject([
    { id: 'T-01', title: 'Cadastrar barracas (RF-01)', done: true, depends_on: [], estimate: '2h' },
    { id: 'T-02', title: 'Sortear os pontos', done: false, depends_on: ['T-01'], estimate: '1,5 dias' },
    { id: 'T-03', title: 'Publicar o mapa', done: false, depends_on: ['T-01', 'T-02'], estimate: 'M' },
  ]);
});

test.each(['—', '-', '–', '', 'none', '_None._', 'N/A', 'Nenhuma', 'none (runs beside T-01)'])(
  'a row with %j depends on nothing',
  (cell) => {
    expect(findingsOf(fourthDependsOn(cell))).toEqual([]);
    expect(tasksBy('depends_on', fourthDependsOn(cell))['T-04']).toEqual([]);
  },
);

test.each([
  'T-01, T-02, T-03.',
  '**T-01**; `T-02` and _T-03_',
  'T-01<br>T-02<br/>T-03',
  'T-01 T-02 T-03',
  't-01 + T02 + T‑3',
  'T-01 (schema, first), [T-02](#t-02), Three',
  'T-01–T-03',
  'T-01..T-03',
  'T-01 to T-03',
  'T-01-T-03',
])('%j names three dependencies', (cell) => {
  expect(findingsOf(fourthDependsOn(cell))).toEqual([]);
  expect(tasksBy('depends_on', fourthDependsOn(cell))['T-04']).toEqual(['T-01', 'T-02', 'T-03']);
});

test.each(['**T-01**', '`T-01`', 'T-01.', '_T-01._', '[T-01](#t-01)', '[ ] T-01'])('%j is the id T-01', (id) => {
  expect(tasksBy('title', backlog([id, 'a \\| b']))).toEqual({ 'T-01': 'a | b' });
});

test('ids may be words or numbers', () => {
  const text = backlog(['schema', 'One'], ['#2', 'Two', 'schema'], ['3', 'Three', '#2, schema']);
  expect(tasksBy('depends_on', text)).toEqual({ schema: [], 2: ['schema'], 3: ['2', 'schema'] });
});

test('a table for each phase is one list, and captions and totals are no tasks', () => {
  const first = backlog(['**Phase 1**', '', '', ''], ['T-01', 'One']);
  const second = backlog(['T-02', 'Two', 'T-01'], ['', '**Total**', '', '2h']);
  const text = document('tasks', { Backlog: lines('### First', first, '', '### Second', second, 'That is all.') });
  expect(tasksBy('depends_on', text)).toEqual({ 'T-01': [], 'T-02': ['T-01'] });
});

test('beside a Backlog table, boxes and other tables are no tasks', () => {
  const text = document('tasks', { 'Test strategy': '- [ ] Try it', Dependencies: backlog(['T-01', 'Again']) });
  expect(tasksBy('title', text)).toEqual({ 'T-01': 'Add the export' });
});

describe('a Backlog that holds more than the list', () => {
  const pairs = (...ids: string[]): string =>
    lines('| ID | Description |', '|-|-|', ...ids.map((id) => `| ${id} | x |`));
  const boxes = lines('- [ ] T001 One', '- [ ] T002 Two');

  test.each([
    ['a table of risks after it', [backlog(['T-01', 'One']), '### Risks', pairs('R1', 'R2')], ['T-01'], 'R1'],
    ['a table of risks before it', [pairs('R1'), backlog(['T-01', 'One'])], ['T-01'], 'R1'],
    ['a plain table above its boxes', [pairs('E1'), boxes], ['T001', 'T002'], 'E1'],
    ['estimated stories above its boxes', [backlog(['US1', 'Borrow']), boxes], ['T001', 'T002'], 'US1'],
    ['boxes below its table', [backlog(['T-01', 'One']), boxes], ['T-01'], 'T001'],
  ])('%s: what is left out is a warning', (_, parts, ids, leftOut) => {
    const Backlog = parts.join('\n\n');
    const text = document('tasks', { Backlog });
    expect(readTasks(text).map(({ id }) => id)).toEqual(ids);
    expect(findingsOf(Backlog)).toMatchObject([{ severity: 'warning', line: lineOf(text, leftOut) }]);
  });

  test('a table with fewer columns that goes on with the ids is part of the list', () => {
    const text = document('tasks', { Backlog: lines(backlog(['T-01', 'One']), '', pairs('T-02')) });
    expect(readTasks(text).map(({ id }) => id)).toEqual(['T-01', 'T-02']);
  });
});

test('a Task column is the title, or the id where there is a title', () => {
  expect(tasksBy('title', lines('| # | Task |', '|-|-|', '| 1 | One |'))).toEqual({ 1: 'One' });
  expect(tasksBy('title', lines('| Task | Title |', '|-|-|', '| A1 | One |'))).toEqual({ A1: 'One' });
});

describe('findings', () => {
  test('a list without a task is critical', () => {
    expect(findingsOf('To be decided.')).toEqual([
      { severity: 'critical', message: expect.stringContaining('no task'), line: 7 },
    ]);
  });

  test('a repeated id is named with both its lines', () => {
    expect(findingsOf(backlog(['T-01', 'One'], ['**t-01**', 'Two']))).toEqual([
      { severity: 'critical', message: 'The id t-01 is repeated, on lines 11 and 12.', line: 12 },
    ]);
  });

  test.each(['T-99', 'ghost', 'X7'])('a dependency on %s is critical', (id) => {
    expect(findingsOf(fourthDependsOn(`T-01, ${id}`))).toEqual([
      { severity: 'critical', message: expect.stringContaining(`T-04 depends on "${id}" (line 14)`), line: 14 },
    ]);
  });

  test('a cycle names its tasks and their lines, and no bystander', () => {
    const rows = backlog(['T-01', 'One', 'T-02'], ['T-02', 'Two', 'T-03'], ['T-03', 'Three', 'T-02']);
    expect(findingsOf(rows).map(({ message }) => message)).toEqual([
      'Dependencies form a cycle: T-02 (line 12) → T-03 (line 13) → T-02.',
    ]);
  });

  test('a task that depends on itself is a cycle', () => {
    expect(findingsOf(fourthDependsOn('T-04'))[0]?.message).toContain('cycle');
  });

  test.each(['2h', '1.5 h', '1h30', '2-3 days', '~45 min', '0,5 dia', '3 pts', '5', 'XL', 'M (4h)', '—', ''])(
    'the estimate %j is no fault',
    (estimate) => {
      expect(findingsOf(backlog(['T-01', 'One', '', estimate]))).toEqual([]);
    },
  );

  test.each(['soon', 'TBD', '?', '3 bananas'])('the estimate %j is a warning, and is left out', (estimate) => {
    const rows = backlog(['T-01', 'One', '', estimate]);
    expect(findingsOf(rows)).toEqual([{ severity: 'warning', message: expect.stringContaining(estimate), line: 11 }]);
    expect(readTasks(rows)[0]).not.toHaveProperty('estimate');
  });

  test('a row that a blank line parts from its table is not lost in silence', () => {
    const Backlog = lines(backlog(['T-01', 'One']), '', '| T-02 | Two | 1h | — |');
    expect(findingsOf(Backlog)).toMatchObject([{ line: lineOf(document('tasks', { Backlog }), 'T-02') }]);
  });

  test('500 tasks are a plan, and one more is past the limit', () => {
    const plan = (count: number): string =>
      document('tasks', { Backlog: backlog(...times<[string, string]>(count, (n) => [`T-${n}`, 'Do'])) });
    expect(criticalIn('tasks', plan(500))).toEqual([]);
    expect(criticalIn('tasks', plan(501))).toMatchObject([{ message: expect.stringContaining('limit of 500') }]);
  });

  test('an id past its limit is critical', () => {
    expect(findingsOf(backlog(['x'.repeat(101), 'One']))[0]?.message).toContain('limit of 100');
  });
});
