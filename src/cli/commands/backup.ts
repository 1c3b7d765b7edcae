import type { Command } from 'commander';

export const backupCommands = (): Command[] => [];
