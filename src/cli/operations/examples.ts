/** An example for any operation: its required fields, each with a likely value. */
import { JSON_TYPE, type Field, type Operation } from '../client/catalog';
import { shellWord } from '../help';
import { dashed, flagOf } from './flags';

const HEAD = '"$(git rev-parse HEAD)"';

const SAMPLES: Partial<Record<string, string>> = {
  acceptance_criteria: 'An order at 23:30 shows that day',
  blocker: 'Waits for the new time zone data',
  body: 'Does this cover refunds?',
  command_id: '9c1f0b7e',
  id: '3f9a1c2e',
  labels: 'bug',
  name: 'ana',
  prompt: 'Use the time zone of the shop',
  reason: 'Refunds are missing',
  resolution: 'Settled with the customer',
  role: 'reviewer',
  stage: 'prd',
  title: 'The receipt shows the wrong date',
};

/** What an operation needs, or is mostly given, besides the fields that its schema requires. */
const MORE: Partial<Record<string, string>> = {
  'demand.list': '--status awaiting_approval',
  'issue.assign': '--agent builder',
  'issue.list': '--state in_review',
  'issue.merge': '--commit "$(git rev-parse main)"',
  'issue.submit': '--pr 12',
  'token.create': '--expires-in 30d',
};

function sampleOf({ name, schema }: Field): string {
  if (name === 'head' || name === 'commit') return HEAD;
  return shellWord(SAMPLES[name] ?? schema.enum?.[0] ?? (schema.type === 'integer' ? '1' : name.toUpperCase()));
}

export function exampleOf({ id, fields, bodyType = JSON_TYPE }: Operation): string {
  const words = fields
    .filter(({ required }) => required)
    .map((field) => (field.in === 'path' ? sampleOf(field) : `${flagOf(field)} ${sampleOf(field)}`));
  const document = bodyType === JSON_TYPE ? undefined : '--file 02-prd.md';
  return [...dashed(id).split('.'), ...words, document, MORE[id]].filter(Boolean).join(' ');
}
