import type { Brief } from './brief';
import { nameIn, sectionsOf } from './sections';

export function templateDocument({ stage, language, demand }: Brief): string {
  const backlog = `| ID | Title | Estimate | Dependencies |\n|---|---|---|---|\n| T-01 | ${demand.title} | — | — |`;
  const sections = sectionsOf(stage).map(
    (name) => `## ${nameIn(language, name)}\n\n${name === 'Backlog' ? backlog : 'A draft, to fill in.'}\n`,
  );
  return [`# ${demand.title}\n`, ...sections].join('\n');
}
