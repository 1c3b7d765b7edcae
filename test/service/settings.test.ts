import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Policy } from '../../src/domain/policy.schema';
import { loadSettings } from '../../src/service/settings/load';
import { newFolder } from '../support/processes';

const folder = newFolder();
afterAll(() => rmSync(folder, { recursive: true }));

function load(content) {
  const configFile = path.join(folder, 'sluice.yaml');
  writeFileSync(configFile, content);
  return loadSettings({ configFile });
}

const SHOP = `
recover_after: 30s
projects:
  shop:
    language: pt
    planning:
      gates: [prd]
      approvers: { prd: [joão] }
    issues:
      comment_gap: 1.5m
    execution: { start: auto }
`;

test.each(['', '# Nothing yet\n', 'projects:\n', '{}'])('%j gives one project with the defaults', async (text) => {
  const { policies, warnings } = await load(text);
  expect([...policies.keys(), ...warnings]).toEqual(['default']);
  expect(policies.get('default')).toEqual({
    language: 'en',
    planner: 'template',
    gates: ['prd', 'techspec', 'refinement'],
    approvers: {},
    repairs: 2,
    auto_execute: false,
    labels: ['bug', 'feature', 'improvement', 'question', 'blocked'],
    delegation: true,
    home_agents: [],
    four_eyes: false,
    issues_per_hour: 3,
    comment_gap_ms: 30_000,
    board: { quiet_after_ms: 14_400_000, seat_timeout_ms: 900_000, reclaim_after_ms: 3_600_000 },
    remind_after_ms: 86_400_000,
    recover_after_ms: 60_000,
  });
});

test("a project's settings become a policy that workflows accept", async () => {
  const policy = (await load(SHOP)).policies.get('shop');
  expect(Policy.parse(policy)).toMatchObject({
    language: 'pt',
    approvers: { prd: ['joão'] },
    comment_gap_ms: 90_000,
    auto_execute: true,
    recover_after_ms: 30_000,
  });
});

test.each([
  ['CRLF and a BOM', `\uFEFF${SHOP.replaceAll('\n', '\r\n')}`],
  ['document markers and trailing spaces', `---${SHOP.replaceAll('\n', '  \n')}...\n`],
  ['a section with all its keys commented out', `${SHOP}    board:\n      # quiet_after: 4h\n`],
])('a file with %s reads as the clean one', async (_name, text) => {
  expect((await load(text)).policies).toEqual((await load(SHOP)).policies);
});

test.each([
  ['projects:\n\tshop: {}', /Tabs .* line 2/],
  ['projects:\n  shop: {}\n  shop: {}', /unique at line 3/],
  [Buffer.from(`\uFEFF${SHOP}`, 'utf16le'), /UTF-8/],
  ['- shop', /the file must be an object/],
  ['recover_after: 60', /recover_after must be a duration with its unit/],
  ['projects: { "my shop": {} }', /projects\.my shop must be made of/],
  ['projects: { shop: { language: fr } }', /projects\.shop\.language must be en or pt/],
  ['projects: { shop: { remind_after: 9999d } }', /remind_after must be at most 3650d/],
  ['projects: { shop: { issues: { labels: [] } } }', /issues\.labels must not be empty/],
  ['projects: { shop: { issues: { four_eyes: yes } } }', /four_eyes must be true or false/],
  ['projects: { shop: { planning: { agent: claude } } }', /planning\.agent must be template or manual/],
  ['projects: { shop: { planning: { gates: [adr] } } }', /gates\.0 must be idea, prd/],
  ['projects: { shop: { planning: { approvers: { prd: [] } } } }', /approvers\.prd must not be empty/],
  ['projects: { shop: { planning: { approvers: { idea: [ana] } } } }', /approvers\.idea is not one of the gates/],
  [
    'projects: { shop: { repository: { url: x, token_env: gh-123 } } }',
    /token_env must be the name of an environment variable/,
  ],
])('%j is refused with its path and what is allowed', async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

test('a reserved key is named in a warning, and an agent leaves planning to people', async () => {
  const { policies, warnings } = await load(`
agents: { planner: { runner: claude } }
projects: { shop: { planning: { agent: planner }, execution: { checks: [npm test] } } }`);
  expect(policies.get('shop').planner).toBe('manual');
  expect(warnings.map((warning) => warning.split(' ')[0])).toEqual([
    'agents',
    'projects.shop.execution.checks',
    'projects.shop.planning.agent',
  ]);
});
