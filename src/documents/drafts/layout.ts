import { STAGE_FILES } from '../../domain/demand/stages';
import type { Brief } from '../brief';
import { bullets, inline, paragraphs } from '../markdown/write';
import { nameIn, sectionsOf, stageBefore, type SectionName } from '../sections';
import { PHRASES } from './phrases';

export type Bodies = Partial<Record<SectionName, string>>;

/** A whole document: its title, a notice, and every section that the stage needs. */
export function layOut({ stage, language, demand }: Brief, notice: string, bodies: Bodies): string {
  const say = PHRASES[language];
  const before = stageBefore(stage);
  const Traceability = bullets([
    `${say.demand}: ${inline(demand.id)} (${inline(demand.type)})`,
    ...(before ? [`${say.before}: ${STAGE_FILES[before]}`] : []),
  ]);
  const all: Bodies = { Traceability, ...bodies };
  const sections = sectionsOf(stage).map((name) => `## ${nameIn(language, name)}\n\n${all[name] ?? say.toFillIn}`);
  return `${paragraphs(`# ${say.stages[stage]}: ${inline(demand.title)}`, `> ${notice}`, ...sections)}\n`;
}
