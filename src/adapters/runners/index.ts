import type { RunnerName } from '../../domain/run/agent';
import { commandRunner } from './command';
import type { Runner } from './runner';

export const runners: Record<RunnerName, Runner> = {
  claude: commandRunner,
  codex: commandRunner,
  command: commandRunner,
};
