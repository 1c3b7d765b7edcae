/** What always holds for a demand: over random histories, and in every status that it can reach. */
import fc from 'fast-check';
import { DEMAND_MOVES, DEMAND_STATUSES } from '../../../src/domain/demand/moves';
import { demandRules } from '../../../src/domain/demand/rules';
import { PLANNING_STAGES, STAGES, stagesBefore } from '../../../src/domain/demand/stages';
import { ana, bot, ci, DAY, max, rui, sluice } from '../harness';
import { deadEnds, diagramOn, stateDiagram, walk } from '../walk';
import { document, faulty, jobOf, posted, task, USUAL_BODIES } from './scenarios';

const PLANS = [
  [task('A'), task('B', { waits_for: ['A'] })],
  [task('A', { title: 'Changed' }), task('C')],
  [task('B', { done: true })],
];
const draftOf = (stage, plan) => document(stage, stage === 'tasks' ? { plan } : {});

/** What a demand's status asks for next. Random commands alone would seldom get past the first gate. */
function onwards({ state, record }, plan) {
  const { status, cursor: stage, stages, issues } = record;
  if (state.attempt.job) {
    return { name: 'report_document', actor: sluice, job: state.attempt.job, document: draftOf(stage, plan) };
  }
  const issue = issues.find((each) => each.state !== 'closed')?.id ?? 'none';
  return {
    awaiting_approval: { name: 'approve', actor: ana, stage, revision: stages[stage].revision },
    manual: { name: 'edit', actor: rui, stage, document: draftOf(stage, plan) },
    error: { name: 'retry', actor: rui },
    paused: { name: 'resume', actor: rui },
    ready_for_exec: { name: 'execute', actor: max },
    executing: { name: 'report_issue', actor: sluice, issue, sequence: Number.MAX_SAFE_INTEGER, state: 'closed' },
  }[status];
}

describe('over random commands, actors and policies', () => {
  const settings = {
    planner: fc.constantFrom('template', 'template', 'manual'),
    repairs: fc.nat(2),
    auto_execute: fc.boolean(),
    assignee: fc.constantFrom(undefined, 'max'),
  };
  const commands = fc.record({
    // A cancellation ends a history, so it is kept rare.
    name: fc.oneof(
      { weight: 50, arbitrary: fc.constantFrom(...Object.keys(DEMAND_MOVES).filter((name) => name !== 'cancel')) },
      { weight: 1, arbitrary: fc.constant('cancel') },
    ),
    actor: fc.constantFrom(ana, ana, rui, ci, bot, sluice, sluice),
    stage: fc.option(fc.constantFrom(...STAGES), { freq: 2 }),
    behind: fc.constantFrom(0, 0, 1),
    isFaulty: fc.boolean(),
    report: fc.record({
      sequence: fc.nat(50),
      state: fc.constantFrom('open', 'groomed', 'assigned', 'blocked', 'merged', 'closed'),
      merge_commit: fc.constantFrom(undefined, 'abc'),
    }),
  });
  const moves = fc.oneof(
    { weight: 5, arbitrary: fc.record({ plan: fc.constantFrom(...PLANS) }) },
    { weight: 8, arbitrary: fc.record({ random: commands }) },
    { weight: 1, arbitrary: fc.record({ policy: fc.record(settings) }) },
  );
  const histories = fc.record({
    policy: fc.record({ ...settings, gates: fc.subarray([...PLANNING_STAGES]) }),
    moves: fc.array(moves, { maxLength: 100, size: 'max' }),
  });

  /** Aims a random command at the demand as it is: at its current revision or job, or at the one before. */
  function aimed(scenario, { name, actor, stage: chosen, behind, isFaulty, report }) {
    const { cursor, stages, issues, jobs } = scenario.state;
    const stage = chosen ?? cursor;
    const revision = Math.max(1, stages[stage].revisions.length - behind);
    const draft = isFaulty ? faulty(stage) : draftOf(stage, PLANS[behind]);
    const aim = {
      stage,
      revision,
      job: jobs - behind,
      document: draft,
      issue: issues[behind]?.id ?? 'none',
      ...report,
    };
    const fields = Object.entries(aim).filter(([field]) => field in (USUAL_BODIES[name] ?? {}));
    return {
      ...USUAL_BODIES[name],
      ...Object.fromEntries(fields),
      ...(name === 'report_issue' && report),
      name,
      actor,
    };
  }

  function take(before, { plan, random, policy }) {
    const command = random ? aimed(before, random) : plan && onwards(before, plan);
    return { before, command, after: command ? before.whenGiven(command) : before.under(policy).later(DAY) };
  }

  /** Gives the first history with a step for which `holds` is false, or in which anything throws. */
  function counterexample(holds, rules = demandRules) {
    const property = fc.property(histories, (history) => {
      const start = posted(history.policy);
      let scenario = start.with({ kind: { ...start.kind, rules } });
      return history.moves.every((move) => {
        const step = take(scenario, move);
        scenario = step.after;
        return holds(step, move);
      });
    });
    const { failed, counterexample: history, errorInstance } = fc.check(property, { seed: 1, numRuns: 100 });
    return failed ? { history, errorInstance } : undefined;
  }

  test('the histories reach every status', () => {
    const statuses = new Set();
    counterexample(({ after }) => statuses.add(after.record.status).size > 0);
    expect(statuses).toEqual(new Set(DEMAND_STATUSES));
  });

  test("no gate is passed without a person's approval of its current revision", () => {
    const gatesHold = ({ before, command, after }) => {
      const { cursor, stages } = after.record;
      const passed = after.context.policy.gates.filter((gate) => stagesBefore(cursor).includes(gate));
      return passed.every((gate) => {
        const { revision } = stages[gate];
        const wasPassed = stagesBefore(before.state.cursor).includes(gate);
        if (wasPassed && before.record.stages[gate].revision === revision) return true;
        const { name, actor, ...body } = command ?? {};
        return name === 'approve' && [ana, rui].includes(actor) && body.stage === gate && body.revision === revision;
      });
    };
    expect(counterexample(gatesHold)).toBeUndefined();
  });

  test('a demand takes only a few steps by itself before it waits', () => {
    let steps = 0;
    const next = (demand, context) => (++steps > 10 ? undefined : demandRules.next(demand, context));
    const hasEnded = () => {
      const taken = steps;
      steps = 0;
      return taken <= 10;
    };
    expect(counterexample(hasEnded, { ...demandRules, next })).toBeUndefined();
  });

  test('a demand is always at work, in the inbox or at rest', () => {
    const isAccountedFor = ({ after }) =>
      jobOf(after) !== undefined ||
      after.waits.length > 0 ||
      ['executing', 'done', 'canceled'].includes(after.record.status);
    expect(counterexample(isAccountedFor)).toBeUndefined();
  });

  test('nothing starts while a demand is paused, unless it is stepped', () => {
    const staysStill = ({ after }) =>
      after.record.status !== 'paused' || after.state.stepping || after.effects.every(({ type }) => type === 'remind');
    expect(counterexample(staysStill)).toBeUndefined();
  });

  // States are frozen, so a rule that changed one before it refused would throw.
  test('no command makes the rules throw, and a refusal leaves the state untouched and says why', () => {
    const isAnswered = ({ after: { refusal } }) => !refusal || !/^$|undefined/.test(refusal.detail);
    expect(counterexample(isAnswered)).toBeUndefined();
  });

  test('a state that went through JSON behaves the same', () => {
    const outcome = ({ after }) => JSON.stringify([after.record, after.waits, after.effects, after.refusal]);
    const survives = (step, move) => {
      const carried = step.before.with({ state: JSON.parse(JSON.stringify(step.before.state)) });
      return outcome(take(carried, move)) === outcome(step);
    };
    expect(counterexample(survives)).toBeUndefined();
  });
});

describe('in every status that a demand can reach', () => {
  const LABELS = { report_document: 'written', report_failure: 'failed', report_issue: 'all issues closed' };
  const ASIDES = ['pause', 'resume', 'step', 'revise', 'cancel'];

  const move = (commandIn) => ({
    commandIn,
    play: (scenario) => (commandIn(scenario) ? scenario.whenGiven(commandIn(scenario)) : scenario),
  });
  const atCursor = (name, actor) =>
    move(({ state: { cursor, stages, jobs } }) => {
      const aim = { stage: cursor, revision: stages[cursor].revisions.length, job: jobs };
      return { ...USUAL_BODIES[name], ...aim, document: draftOf(cursor, [task('A')]), name, actor };
    });

  const walked = walk({
    starts: [posted(), posted({ planner: 'manual' })],
    moves: [
      move((scenario) => onwards(scenario, [task('A')])),
      atCursor('report_failure', sluice),
      ...['reject', 'edit'].map((name) => atCursor(name, rui)),
      ...ASIDES.map((name) => move(() => ({ ...USUAL_BODIES[name], name, actor: rui }))),
    ],
    keyOf: ({ state: { phase, paused, stepping, cursor, stages, attempt, issues }, context }) =>
      [
        context.policy.planner,
        phase,
        paused,
        stepping,
        cursor,
        stages[cursor].state,
        !attempt.job,
        issues[0]?.state,
      ].join(),
  });

  test('there is a way to done, unless it was canceled', () => {
    const stuck = deadEnds(walked, ({ record }) => record.status === 'done');
    expect(new Set(stuck.map((key) => walked.states.get(key).record.status))).toEqual(new Set(['canceled']));
  });

  test('the manual draws just the main moves (UPDATE_GENERATED=1 redraws it)', () => {
    const arrows = walked.steps.flatMap(({ move: { commandIn }, from, to }) => {
      const name = commandIn(from)?.name;
      const isMain = from.context.policy.planner === 'template' && !from.state.paused && !ASIDES.includes(name);
      return isMain ? { from: from.record.status, to: to.record.status, label: LABELS[name] ?? name } : [];
    });
    const diagram = stateDiagram(DEMAND_STATUSES, arrows);
    expect(diagramOn('demands.md', diagram)).toBe(diagram);
  });
});
