import { pino, type Logger } from 'pino';
import pretty from 'pino-pretty';

/** JSON lines, or readable ones on a terminal. */
export function createLog(): Logger {
  const options = { base: undefined, timestamp: pino.stdTimeFunctions.isoTime };
  return process.stdout.isTTY ? pino(options, pretty({ sync: true, singleLine: true })) : pino(options);
}
