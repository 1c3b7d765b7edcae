/** Revising during execution, with the rules of the demand and of its issues played together. */
import { ana, bot, given, max, rui } from '../harness';
import { executing } from './project';
import { hashOf, task, writtenOn } from './scenarios';

const [A, B] = [task('A'), task('B')];
const AFTER_A = task('B', { depends_on: ['A'] });
const CHANGED_A = task('A', { title: 'Do A differently' });

describe('until the new plan is executed', () => {
  test('started work goes on, and no further issue is assigned', () => {
    const project = executing([A, AFTER_A]).revise([A, AFTER_A]).merge('A');
    expect([project.demand.record.status, project.states.B]).toEqual(['ready_for_exec', 'groomed']);

    project.onDemand(max, 'execute');
    project.issue('B').thenRecord({ state: 'assigned', assignee: 'max' });
  });

  test('no issue is changed, and the closing of the last one does not end the demand', () => {
    const project = executing([A]).revise([CHANGED_A, B]).merge('A');
    project.demand.thenRecord({ status: 'ready_for_exec', issues: [{ task: 'A' }] });
    project.issue('A').thenRecord({ title: 'Do A' }).thenWaits();
  });

  test("the planner gets the old list with each task's state", () => {
    given(executing([A, AFTER_A]).merge('A').demand)
      .when(rui, 'revise', { stage: 'tasks' })
      .thenEffects({
        stage: 'tasks',
        previous: hashOf('tasks 1'),
        progress: [
          { task: 'A', state: 'closed', merged: true },
          { task: 'B', state: 'assigned', merged: false },
        ],
      });
  });
});

describe('merged work', () => {
  test.each([
    ['unchanged', [A, B]],
    ['marked as done', [{ ...A, done: true }, B]],
    ['removed', [B]],
  ])('stays when its task is %s', (_what, plan) => {
    const project = executing([A, B]).merge('A');
    const { record } = project.issue('A');
    project.replan(plan).issue('A').thenRecord(record);
    expect([project.issues.size, project.inbox]).toEqual([2, []]);
  });

  test.each([
    ['changed', CHANGED_A],
    ['changed and marked as done', { ...CHANGED_A, done: true }],
  ])('goes to the inbox when its task is %s, and still counts as merged', (_what, changed) => {
    const project = executing([A]).merge('A').replan([changed, AFTER_A]);
    project.issue('A').thenRecord({ state: 'closed', title: 'Do A' });
    expect([project.states.B, project.inbox]).toEqual(['assigned', ['plan_changed A']]);
  });

  test('is not asked about twice for one change', () => {
    const project = executing([A, B]).merge('A').replan([CHANGED_A, B]).onIssue('A', rui, 'comment');
    expect(project.replan([CHANGED_A, B]).inbox).toEqual([]);
  });
});

describe('work that nobody has claimed', () => {
  test('is updated when its task changed', () => {
    const project = executing([A, AFTER_A]).replan([CHANGED_A, { ...AFTER_A, title: 'New B', digest: 'new' }]);
    project.issue('A').thenRecord({ state: 'assigned', title: 'Do A differently' });
    project.issue('B').thenRecord({ state: 'groomed', title: 'New B', acceptance_criteria: ['Done: New B'] });
    expect([project.issues.size, project.inbox]).toEqual([2, []]);
  });

  test('is closed when its task is removed, which does not spoil the outcome', () => {
    const project = executing([A, AFTER_A]).replan([B]);
    expect(project.states).toEqual({ A: 'closed', B: 'assigned' });
    project.merge('B').writeClosingStages().demand.thenRecord({ outcome: 'delivered' });
  });

  test('does not pass through the inbox on its way to being closed', () => {
    given(executing([A, AFTER_A]).revise([A]).demand)
      .when(ana, 'execute')
      .thenWaits();
  });

  test('is closed when its task is marked as done, and then counts as merged', () => {
    const project = executing([A, AFTER_A]).replan([{ ...A, done: true }, AFTER_A]);
    expect([project.states, project.inbox]).toEqual([{ A: 'closed', B: 'assigned' }, []]);
  });
});

describe('started work', () => {
  const started = () => executing([A, B]).onIssue('A', bot, 'claim');

  test('stays when its task is unchanged', () => {
    const project = started();
    const { record } = project.issue('A');
    project.replan([B, A]).issue('A').thenRecord(record);
  });

  test.each([
    ['changed', [CHANGED_A, B]],
    ['was removed', [B]],
  ])('is blocked for a person to decide when its task %s', (_what, plan) => {
    const project = started().replan(plan);
    project.issue('A').thenRecord({ state: 'blocked', title: 'Do A', delegate: 'bot' });
    expect(project.inbox).toEqual(['plan_changed A']);
  });

  test('is blocked too when the claim crosses the new plan', () => {
    const project = executing([A, B]).revise([B]);
    project.atOnce(() => project.onDemand(ana, 'execute').onIssue('A', bot, 'claim'));
    expect(project.states.A).toBe('blocked');
  });

  test('that changed can start again from the new text', () => {
    const project = started().replan([CHANGED_A, B]).onIssue('A', ana, 'unblock');
    expect(project.inbox).toEqual(['unassigned A']);
    project.onIssue('A', ana, 'assign').issue('A').thenRecord({ state: 'assigned', title: 'Do A differently' });
  });

  test('that was removed holds the demand up until it is decided, and can be finished', () => {
    const project = started().replan([B]).merge('B');
    project.demand.thenRecord({ status: 'executing' });
    project.onIssue('A', ana, 'unblock', { resume: true }).merge('A').writeClosingStages();
    project.demand.thenRecord({ status: 'done', outcome: 'delivered' });
  });

  test('that was removed and then sent back to open stays in the inbox', () => {
    expect(started().replan([B]).onIssue('A', ana, 'unblock').inbox).toEqual(['unassigned A']);
  });

  test('that was removed and then resumed is not blocked again by the next plan', () => {
    const project = started().replan([B]).onIssue('A', ana, 'unblock', { resume: true });
    expect(project.replan([B]).states.A).toBe('in_progress');
  });

  test('that was removed, resumed and restored unchanged goes on, until it is removed again', () => {
    const project = started().replan([B]).onIssue('A', ana, 'unblock', { resume: true }).replan([A, B]);
    expect([project.states.A, project.inbox]).toEqual(['in_progress', []]);
    expect(project.replan([B]).states.A).toBe('blocked');
  });
});

describe('a task gets a new issue', () => {
  test('when it is new, in dependency order', () => {
    const project = executing([A]).replan([A, AFTER_A, task('C')]);
    expect(project.states).toEqual({ A: 'assigned', B: 'groomed', C: 'assigned' });
  });

  test('when it comes back after it was removed', () => {
    const project = executing([A, B]).replan([B]).replan([A, B]);
    expect(project.demand.record.issues.map(({ task: id, state }) => `${id} ${state}`)).toEqual([
      'A closed',
      'B assigned',
      'A assigned',
    ]);
  });

  test('when it changes after a person closed its issue, and not while it stays the same', () => {
    const project = executing([A, B]).onIssue('A', ana, 'block').onIssue('A', ana, 'close');
    expect(project.replan([A, B]).states.A).toBe('closed');
    project.replan([CHANGED_A, B]).issue('A').thenRecord({ state: 'assigned', title: 'Do A differently' });
  });
});

test('removing a task whose issue a person has closed is no fault', () => {
  const project = executing([A, B]).onIssue('A', ana, 'block').onIssue('A', ana, 'close');
  expect(project.replan([B]).refusals).toEqual([]);
});

test('a revision during the closing stages has them written afresh, after the new work', () => {
  const project = executing([A]).merge('A').onDemand(rui, 'pause').writeClosingStages().onDemand(rui, 'resume');
  project.demand.thenRecord({ cursor: 'adr' });
  project.replan([A, B]).demand.thenRecord({ status: 'executing', stages: { execution: { state: 'stale' } } });

  writtenOn(project.merge('B').demand).thenRecord({ status: 'done', stages: { execution: { revision: 2 } } });
});
