#!/usr/bin/env node
import { sluiceProgram } from './program';
import { report } from './report';

/** A reader such as `head` leaves once it has seen enough, which is no fault. */
function leaveWithReader(error: NodeJS.ErrnoException): void {
  process.exit(error.code === 'EPIPE' ? undefined : report(error));
}

async function main(): Promise<void> {
  process.stdout.on('error', leaveWithReader);
  // A command is not given up because nobody reads the remarks on it.
  process.stderr.on('error', () => undefined);
  try {
    await sluiceProgram().parseAsync();
  } catch (error) {
    process.exitCode = report(error);
  }
}

void main();
