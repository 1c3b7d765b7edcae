import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { BlobError } from '../adapters/blobs/content';
import { SetupError } from '../service/setup-error';
import { Failure, Refusal, UsageError } from './errors';
import { remark } from './output';
import { findingLine } from './views/findings';

const FAILED = 1;
const WRONG_CALL = 2;

/** Tells the user of an error, and gives the exit code. */
export function report(error: unknown): number {
  // Commander has printed its own words, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_CALL;
  remark(wordsFor(error));
  if (process.env.SLUICE_DEBUG === '1') remark(inspect(error));
  return error instanceof UsageError ? WRONG_CALL : FAILED;
}

function wordsFor(error: unknown): string {
  if (!(error instanceof Error)) return `sluice: ${String(error)}`;
  const isForeseen =
    [Failure, UsageError, SetupError, BlobError].some((kind) => error instanceof kind) || 'syscall' in error;
  if (!isForeseen) return `sluice: ${error.message}\nSet SLUICE_DEBUG=1 to see where this happened.`;
  const [first, ...rest] = error.message.split('\n');
  const findings = error instanceof Refusal ? (error.problem.findings ?? []) : [];
  // The API's detail repeats the critical findings.
  const heading = findings.length > 0 ? 'the document has critical findings' : first;
  return [`sluice: ${heading}`, ...findings.map((finding) => `  ${findingLine(finding)}`), ...rest].join('\n');
}
