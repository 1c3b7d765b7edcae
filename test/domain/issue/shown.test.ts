import { issueView } from '../../../src/cli/views/issue';
import { ana } from '../harness';
import { noIssue } from './scenarios';

const shown = (body) => issueView(noIssue().after(ana, 'create', body).record, {}).join('\n');

test('issue show lists each kind of direction under its own heading', () => {
  const text = shown({ requirements: ['No floats'], suggestions: ['Count in cents'], how_to_verify: ['npm test'] });
  expect(text).toMatch(/Requirements\S*\s+- No floats/);
  expect(text).toMatch(/How to verify\S*\s+- npm test/);
  expect(text).toMatch(/Suggestions\S*\s+- Count in cents/);
});

test('issue show has no heading for directions that an issue lacks', () => {
  expect(shown({})).not.toMatch(/Requirements|How to verify|Suggestions/);
});
