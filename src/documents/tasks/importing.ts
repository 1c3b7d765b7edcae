/** A task list as the rows of a board. */
import type { ImportedRow } from '../../domain/board/commands.schema';
import { estimateMs } from '../../domain/board/durations';
import type { Finding } from '../../domain/demand/evaluation.schema';
import { LIMITS } from '../../domain/limits';
import { clip } from '../../domain/text';
import { checkBlocks } from '../evaluate';
import { mostSevere } from '../findings';
import { plain } from '../markdown/inline';
import { outlineOf } from '../outline';
import { leavesOf, type Entry } from './entry';
import { taskListOf } from './list';
import { waitsOf } from './order';
import { Texts, titleOf } from './texts';

export interface Import {
  /** The list's own title. */
  title?: string;
  rows: ImportedRow[];
  findings: Finding[];
}

/** Needs none of a stage's sections. As in a plan, only tasks with none under them wait for others. */
export function importOf(text: string): Import {
  const outline = outlineOf('tasks', text);
  const { roster, dependencies, pastLimit, findings } = taskListOf(outline);
  if (pastLimit) return { rows: [], findings: [pastLimit] };
  const texts = new Texts(outline, roster);
  const positions = new Map(roster.entries.map((entry, position) => [entry, position]));
  const rows = roster.entries.map((entry): ImportedRow => {
    const leaves = leavesOf(entry);
    const estimate = entry.estimate !== undefined && estimateMs(entry.estimate) ? entry.estimate : undefined;
    return {
      subject: titleOf(entry),
      detail: detailOf(entry, texts, estimate ? undefined : entry.estimate),
      estimate,
      done: leaves.every(({ done }) => done),
      parent: entry.parent && positions.get(entry.parent),
      depends_on:
        leaves[0] === entry ? waitsOf(entry, dependencies).flatMap((needed) => positions.get(needed) ?? []) : [],
    };
  });
  const heading = outline.blocks.find((block) => block.kind === 'heading' && block.level === 1) ?? outline.title;
  const title = heading && clip(plain(heading.text).trim(), LIMITS.titleChars);
  return { title: title || undefined, rows, findings: mostSevere([...checkBlocks(outline), ...findings]) };
}

/** All that the list says of a task besides its title, such as an estimate in points. */
function detailOf(entry: Entry, texts: Texts, otherEstimate: string | undefined): string | undefined {
  const isNews = (text: string): boolean => text !== titleOf(entry);
  const criteria = texts.criteriaOf(entry).filter(isNews);
  const parts = [
    ...[texts.promptOf(entry)].filter(isNews),
    ...(criteria.length > 0 ? [['Acceptance criteria:', ...criteria].join('\n- ')] : []),
    ...(otherEstimate ? [`Estimate: ${otherEstimate}`] : []),
  ];
  return parts.length > 0 ? clip(parts.join('\n\n'), LIMITS.textChars) : undefined;
}
