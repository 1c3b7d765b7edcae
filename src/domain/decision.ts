import { isIn, type Actor, type Group } from './actor';
import type { Finding } from './demand/evaluation.schema';
import { either } from './text';
import type { Instant } from './time';

export type RefusalCode =
  | 'malformed'
  | 'unauthenticated'
  | 'forbidden'
  | 'not_found'
  | 'wrong_state'
  | 'stale'
  | 'conflict'
  | 'taken'
  | 'too_large'
  | 'unsupported_type'
  | 'invalid'
  | 'key_reused'
  | 'rate_limited'
  | 'internal'
  | 'unavailable';

export interface FieldError {
  path: string;
  message: string;
}

/** Why a command changed nothing. `detail` names the cause and the way out. */
export interface Refusal {
  code: RefusalCode;
  detail: string;
  errors?: FieldError[];
  findings?: Finding[];
  state?: string;
  allowed?: string[];
  retry_at?: Instant;
}

export interface Refused {
  refusal: Refusal;
}

export type Decision<Event> = { events: Event[] } | Refused;

export const accept = <const Event>(...events: Event[]): Decision<Event> => ({ events });

export function refuse(code: RefusalCode, detail: string, more?: Omit<Refusal, 'code' | 'detail'>): Refused {
  return { refusal: { code, detail, ...more } };
}

export function invalid(...errors: FieldError[]): Refused {
  const detail = errors.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join('; ');
  return refuse('invalid', detail, { errors });
}

/** Refuses an actor whose role is not in the group that may do this. */
export function checkRole(group: Group, actor: Actor, action: string): Refused | undefined {
  if (isIn(group, actor)) return undefined;
  const roles = group.filter((role) => role !== 'system');
  const who = roles.length > 0 ? `that needs the role ${either(roles)}` : 'only Sluice itself does that';
  return refuse('forbidden', `${actor.name} has the role ${actor.role} and may not ${action}; ${who}`);
}
