import type { RunnerName } from '../../domain/run/agent';

/** The name of the one agent that the file starts with. */
export const AGENT = 'planner';

export interface Choices {
  project: string;
  runner: RunnerName | 'none';
  planner: 'template' | 'manual' | typeof AGENT;
  language: 'en' | 'pt';
}

const cliKeys = (program: string, variables: string): string => `\
    # The model; by default the one that ${program} chooses.
    # model: NAME
    # With env, the worker passes on ${variables}.
    # With host, ${program} uses the login that it has stored.
    login: env`;

const RUNNER_KEYS: Record<RunnerName, string> = {
  claude: cliKeys('claude', 'ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN'),
  codex: cliKeys('codex', 'CODEX_API_KEY or OPENAI_API_KEY'),
  command: `\
    # The program and its arguments. It gets the prompt on standard input, and prints the document.
    command: [./agent]
    # The variables to pass on. Their values are masked in transcripts.
    # env: [MODEL_API_KEY]`,
};

const agentsText = (runner: RunnerName): string => `\
agents:
  ${AGENT}:
    # claude, codex, or command for any other program.
    runner: ${runner}
${RUNNER_KEYS[runner]}
    # What one run may take. Tokens are input, cache and output together.
    timeout: 15m
    max_tokens: 2000000
    # How many runs may fail or leave work unfinished before a person is asked.
    rounds: 3
    # Further hosts that it may reach from the sandbox.
    # network: [docs.example.com]`;

const NO_AGENTS = `\
# To have an agent write the stages, uncomment this and name it in planning.agent.
${agentsText('claude').replace(/^/gm, '# ')}`;

/** The project's name is quoted, since YAML would read one such as 1.10 or null as something else. */
export const settingsText = ({ project, runner, planner, language }: Choices): string => `\
# Sluice reads this file when it starts, and \`sluice doctor\` checks it.
# Every key is optional. Durations are written 500ms, 30s, 15m, 4h or 1d.

${runner === 'none' ? NO_AGENTS : agentsText(runner)}

# With on, an agent writes only in its own folders, cannot read Sluice's data, and reaches only the hosts that it needs.
# On Linux that takes bubblewrap, socat and ripgrep. With off, it can do all that Sluice can.
sandbox: on

projects:
  '${project}':
    # The language of generated documents: en or pt.
    language: ${language}

    planning:
      # Who writes the stages: one of the agents, template or manual. With template, Sluice lays the demand's text out as
      # drafts for a person to fill in. With manual, a person supplies each document.
      agent: ${planner}
      # The stages that wait for a person's approval, out of idea, prd, techspec, tasks and refinement.
      gates: [prd, techspec, refinement]
      # Leave a gate to certain people, by the names of their tokens.
      # approvers: { prd: [ana] }

    # Past either of these no run starts, and the demand is paused until a person resumes it. Days are UTC.
    # budget:
    #   demand_tokens: 10000000
    #   daily_tokens: 50000000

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
