/** The `template` planner: the demand's own text, laid out in a stage's sections for a person to fill in. */
import type { Stage } from '../domain/demand/stages';
import type { Brief } from './brief';
import { asksOf } from './drafts/asks';
import { layOut, type Bodies } from './drafts/layout';
import { withNote } from './drafts/note';
import { PHRASES, type Phrases } from './drafts/phrases';
import { accountOf } from './drafts/record';
import { executionDocument } from './execution';
import { cut } from './markdown/inline';
import { bullets, inline, paragraphs, table, verbatim } from './markdown/write';
import { readTasks } from './tasks';

/** What is repeated for each ask shares these many characters, which keeps the largest document under its limit. */
const CRITERIA_CHARS = 10_000;
const CONTEXT_CHARS = 20_000;
const SUBTASK_CHARS = 100;

const BODIES: Record<Exclude<Stage, 'execution'>, (brief: Brief, say: Phrases) => Bodies> = {
  idea: (brief, say) => ({ Problem: ownWords(brief, say), Goal: demandLine(brief, say) }),
  prd,
  techspec: (brief, say) => ({
    'Technical overview': ownWords(brief, say),
    'Implementation plan': requirements(brief),
  }),
  tasks,
  refinement: (brief, say) => ({
    Summary: ownWords(brief, say),
    Subtasks: subtasks(brief),
    'Definition of Done': say.done,
  }),
  adr: (brief, say) => {
    const { tally, tasks: record } = accountOf(brief);
    return { Status: say.proposed, Context: ownWords(brief, say), Evidence: paragraphs(tally, record) };
  },
  review: (brief, say) => {
    const { tally, tasks: record, checks, open } = accountOf(brief);
    return {
      'Reviewed scope': demandLine(brief, say),
      Evidence: paragraphs(tally, record),
      Findings: open,
      Tests: checks,
    };
  },
  memory: (brief, say) => {
    const { tally, tasks: record, open } = accountOf(brief);
    return {
      'Final state': paragraphs(tally, record),
      'Open items': open,
      'Context for the next agent': ownWords(brief, say),
    };
  },
};

export function templateDocument(brief: Brief): string {
  if (brief.stage === 'execution') return executionDocument(brief);
  const say = PHRASES[brief.language];
  const text = brief.previous ?? layOut(brief, say.draft, BODIES[brief.stage](brief, say));
  return brief.previous === undefined && !brief.change ? text : withNote(brief, text);
}

const demandLine = ({ demand }: Brief, say: Phrases): string => `${say.demand}: ${inline(demand.title)}`;

const ownWords = ({ demand }: Brief, say: Phrases): string =>
  paragraphs(say.inItsWords, verbatim(demand.description.trim() === '' ? demand.title : demand.description));

const requirements = (brief: Brief): string =>
  bullets(asksOf(brief).asks.map(({ requirement, title }) => `${requirement}: ${inline(title)}`));

function prd(brief: Brief, say: Phrases): Bodies {
  return { Summary: ownWords(brief, say), Goals: demandLine(brief, say), Requirements: requirements(brief) };
}

function tasks(brief: Brief, say: Phrases): Bodies {
  const { asks, context } = asksOf(brief);
  const shareOf = (text: string, chars: number): string => cut(text, Math.floor(chars / asks.length));
  const setting = context && paragraphs(say.context, verbatim(shareOf(context, CONTEXT_CHARS)));
  const prompts = asks.map(({ task, requirement, source }) =>
    paragraphs(`### ${task}`, say.implement(requirement), verbatim(source), setting),
  );
  return {
    Backlog: table(
      say.backlogColumns,
      asks.map(({ task, title }) => [task, inline(title), '—', '—']),
    ),
    Dependencies: say.noDependencies,
    'Acceptance criteria': bullets(
      asks.map(({ task, title }) => `${task}: ${inline(shareOf(title, CRITERIA_CHARS))} (${say.delivered})`),
    ),
    'Definition of Done': say.done,
    'Suggested order': say.backlogOrder,
    'Agent prompts': paragraphs(...prompts),
  };
}

/** From the task list as it stands, since a person may have replaced the template's. */
function subtasks(brief: Brief): string {
  const listed = readTasks(brief.documents.tasks ?? '').map(({ id, title }) => ({ task: id, title }));
  const rows = listed.length > 0 ? listed : asksOf(brief).asks;
  return bullets(rows.map(({ task, title }) => inline(`${task}: ${cut(title, SUBTASK_CHARS)}`)));
}
