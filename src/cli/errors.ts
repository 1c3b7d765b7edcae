import type { Problem } from '../api/problem';

/** The call was wrong, and nothing was changed. */
export class UsageError extends Error {}

/** The call was right, and could not be carried out. The message names the cause and the way out. */
export class Failure extends Error {}

/** No answer came, so a command may have been applied or not. */
export class Silence extends Failure {
  /** False where the request cannot have arrived. */
  readonly connected: boolean;

  constructor(message: string, { connected, cause }: { connected: boolean; cause: unknown }) {
    super(message, { cause });
    this.connected = connected;
  }
}

/** The API said no. */
export class Refusal extends Failure {
  constructor(readonly problem: Pick<Problem, 'code' | 'detail' | 'findings'>) {
    super(problem.detail);
  }
}

/** For a `catch`: nothing in place of what is not there. */
export function unlessMissing(error: unknown): undefined {
  if (error instanceof Refusal && error.problem.code === 'not_found') return undefined;
  throw error;
}

/** Adds a line to what the user is told of an error. */
export function withAdvice(error: unknown, advice: string): unknown {
  if (error instanceof Error) error.message += `\n${advice}`;
  return error;
}
