import type { Brief } from './brief';
import { layOut } from './drafts/layout';
import { PHRASES } from './drafts/phrases';
import { accountOf } from './drafts/record';
import { inline, paragraphs } from './markdown/write';

/** The `execution` document, which no planner writes: it is assembled from the record. */
export function executionDocument(brief: Brief): string {
  const say = PHRASES[brief.language];
  const { tally, tasks, commits, checks, open } = accountOf(brief);
  return layOut({ ...brief, stage: 'execution' }, say.assembled, {
    Task: `${say.demand}: ${inline(brief.demand.title)}`,
    'Implementation summary': paragraphs(tally, tasks),
    'Changed files': commits,
    'Tests and evidence': checks,
    'Risks and open items': open,
  });
}
