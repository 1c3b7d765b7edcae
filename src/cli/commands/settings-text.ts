export interface Choices {
  project: string;
  planner: 'template' | 'manual';
  language: 'en' | 'pt';
}

/** The project's name is quoted, since YAML would read one such as 1.10 or null as something else. */
export const settingsText = ({ project, planner, language }: Choices): string => `\
# Sluice reads this file when it starts, and \`sluice doctor\` checks it.
# Every key is optional. Durations are written 500ms, 30s, 15m, 4h or 1d.

projects:
  '${project}':
    # The language of generated documents: en or pt.
    language: ${language}

    planning:
      # Who writes the stages. With template, Sluice lays the demand's text out as drafts for a person to fill in.
      # With manual, a person supplies each document.
      agent: ${planner}
      # The stages that wait for a person's approval, out of idea, prd, techspec, tasks and refinement.
      gates: [prd, techspec, refinement]
      # Leave a gate to certain people, by the names of their tokens.
      # approvers: { prd: [ana] }

    execution:
      # With auto, a maintainer's approval of the last gate also turns the plan into issues.
      start: manual

    issues:
      # Every issue has at least one of these. \`sluice fix\` uses bug.
      labels: [bug, feature, improvement, question, blocked]
      # Whether agents may be assigned issues, and claim them.
      delegation: true
      # With true, nobody merges their own submission.
      four_eyes: false
      # The assignee of every issue, and the only one who may assign.
      # assignee: ana

    # How long something waits on a person before a reminder.
    remind_after: 1d
`;
