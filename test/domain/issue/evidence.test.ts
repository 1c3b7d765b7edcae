import { ana, bot, given, rui } from '../harness';
import { issue, MERGE_COMMIT } from './scenarios';

test('a submission gives its pull request as evidence, on the word of the caller', () => {
  const evidence = { kind: 'pr', ref: '7', verified_by: 'bot' };
  given(issue.in_progress)
    .when(bot, 'submit', { pr: 7, branch: 'fix-totals' })
    .thenRecord({ evidence: [evidence], submission: { pr: 7, branch: 'fix-totals' } })
    .thenLogged({ evidence });
});

test('with no pull request, the branch is the evidence', () => {
  given(issue.in_progress)
    .when(bot, 'submit', { pr: undefined, branch: 'fix-totals' })
    .thenRecord({ evidence: [{ kind: 'branch', ref: 'fix-totals', verified_by: 'bot' }] });
});

test('a submission has to say where the work is', () => {
  given(issue.in_progress)
    .when(bot, 'submit', { pr: undefined })
    .thenRefused('invalid', { errors: [{ path: 'pr' }] });
});

test('a merge has to name its commit, which becomes evidence', () => {
  given(issue.in_review)
    .when(ana, 'merge', { commit: undefined })
    .thenRefused('invalid', { errors: [{ path: 'commit' }] })
    .when(ana, 'merge', { commit: MERGE_COMMIT })
    .thenRecord({ evidence: [{ kind: 'pr' }, { kind: 'commit', ref: MERGE_COMMIT, verified_by: 'ana' }] });
});

test('closing an unmerged issue gives the resolution as evidence', () => {
  given(issue.open)
    .when(ana, 'close', { resolution: 'A duplicate' })
    .thenRecord({ evidence: [{ kind: 'resolution', ref: 'A duplicate', verified_by: 'ana' }] });
});

test.each([
  ['merged', issue.merged],
  ['blocked after its merge', issue.merged.after(rui, 'block')],
])('closing an issue that is %s adds no evidence', (_state, scenario) => {
  given(scenario)
    .when(ana, 'close')
    .thenRecord({ evidence: [{ kind: 'pr' }, { kind: 'commit' }] });
});

test('a merge from before the issue was reopened does not vouch for closing it again', () => {
  given(issue.closed.after(bot, 'reopen'))
    .when(ana, 'close')
    .thenRecord({ evidence: [{ kind: 'pr' }, { kind: 'commit' }, { kind: 'resolution' }] });
});

test('a long resolution is cut in the evidence, and whole in the log', () => {
  const resolution = 'x'.repeat(100_000);
  given(issue.open)
    .when(ana, 'close', { resolution })
    .thenRecord({ evidence: [{ ref: `${'x'.repeat(499)}…` }] })
    .thenLogged({ reason: resolution });
});

test('the record keeps the latest 100 pieces of evidence, and the log all of them', () => {
  let scenario = issue.in_progress;
  for (let pr = 1; pr <= 120; pr++) scenario = scenario.after(bot, 'submit', { pr }).after(rui, 'request_changes');

  expect(scenario.record.evidence.map(({ ref }) => ref)).toEqual(Array.from({ length: 100 }, (_, n) => `${n + 21}`));
  expect(scenario.log.filter(({ evidence }) => evidence)).toHaveLength(120);
});
