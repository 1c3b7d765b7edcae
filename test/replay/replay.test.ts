/** Where this fails, running workflows would not survive the change. `npm run record` records the histories again. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { ROOT } from '../support/processes';
import { FOLDER, record, WORKFLOWS } from './record';

const bundle = readFileSync(path.join(ROOT, 'dist', 'workflows.bundle.js'), 'utf8');

beforeAll(async () => {
  Runtime.install({
    logger: new DefaultLogger('ERROR', () => undefined),
    telemetryOptions: { logging: { filter: 'off' } },
  });
  if (process.env.RECORD_HISTORIES) await record();
});

/** Replays a history, and gives its events with the text of every payload that the replay would send. */
async function sentIn(kind, code = bundle) {
  const history = JSON.parse(readFileSync(path.join(FOLDER, `${kind}.json`), 'utf8'));
  const sent = [];
  const listener = {
    decode: async (payloads) => payloads,
    async encode(payloads) {
      sent.push(...payloads.map((payload) => Buffer.from(payload.data ?? []).toString()));
      return payloads;
    },
  };
  const options = { workflowBundle: { code }, dataConverter: { payloadCodecs: [listener] } };
  await Worker.runReplayHistory(options, structuredClone(history), WORKFLOWS[kind]);
  return { events: history.events, sent };
}

const textOf = ({ input }) => Buffer.from(input.payloads[0].data, 'base64').toString();

/**
 * Temporal compares only the kinds of commands that a workflow gives. These histories end in continue-as-new, so the
 * state that the replay would carry on can be compared with the recorded one as well.
 */
async function replay(kind, code?) {
  const { events, sent } = await sentIn(kind, code);
  const carried = sent.findLast((json) => json.startsWith('{"format":'));
  const recorded = textOf(events.at(-1).workflowExecutionContinuedAsNewEventAttributes);
  return { replayed: JSON.parse(carried), recorded: JSON.parse(recorded) };
}

function withRuleChanged(before, after) {
  expect(bundle).toContain(before);
  return bundle.replace(before, after);
}

test.each([
  ['demand', { phase: 'done', outcome: 'delivered' }],
  ['issue', { state: 'closed' }],
  ['board', { rows: [{ subject: 'Report' }, { owner: 'bot' }] }],
  ['planned-demand', { phase: 'awaiting_approval', jobs: 2, usage: { input_tokens: 300 } }],
  ['run', { shift: 2, conclusion: { outcome: 'blocked' }, usage: { input_tokens: 200 } }],
  ['desk', { letters: 2, claims: [] }],
  ['budget', { tokens: 300 }],
  ['delivered-issue', { state: 'closed', road: { round: 2, merges: 1 }, account: { files: ['total.txt'] } }],
  ['repository', { queue: [], watches: [] }],
])('the recorded %s replays to the same state', async (kind, end) => {
  const { replayed, recorded } = await replay(kind);
  expect(replayed).toEqual(recorded);
  expect(recorded.state).toMatchObject(end);
});

test.each([
  ['shift', 'report_exit'],
  ['run-end', 'report_run'],
  ['chore', 'report_chore'],
])('the recorded %s replays to its end, and sends the same %s', async (kind, signal) => {
  const { events, sent } = await sentIn(kind);
  const signals = events.flatMap((event) => event.signalExternalWorkflowExecutionInitiatedEventAttributes ?? []);
  expect(sent).toContain(textOf(signals.find(({ signalName }) => signalName === signal)));
  expect(events.at(-1)).toHaveProperty('workflowExecutionCompletedEventAttributes');
});

test('a rule that changes what a workflow does fails the replay', async () => {
  const noGates = withRuleChanged("state === 'recorded' && isGate", 'false');
  await expect(replay('demand', noGates)).rejects.toThrow(/Nondeterminism/i);
});

test('a rule that changes only what is recorded fails it too', async () => {
  const { replayed, recorded } = await replay('issue', withRuleChanged("'Grooming started'", "'Grooming began'"));
  expect(replayed).not.toEqual(recorded);
});
