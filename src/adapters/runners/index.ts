import type { RunnerName } from '../../domain/run/agent';
import { claudeRunner } from './claude';
import { codexRunner } from './codex';
import { commandRunner } from './command';
import type { Runner } from './runner';

export const runners: Record<RunnerName, Runner> = {
  claude: claudeRunner,
  codex: codexRunner,
  command: commandRunner,
};
