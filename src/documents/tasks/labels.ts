/** Lines that label something: `**Estimate**: 2h`, or `Acceptance criteria:` above a list. */
import { plain } from '../markdown/inline';

const LABEL_CHARS = 120;

/** What stands before and after the first colon. Without a colon, all of it is the name. */
export function fieldOf(source: string): { name: string; value: string } {
  const text = plain(source);
  const colon = text.indexOf(':');
  return colon < 0 ? { name: text, value: '' } : { name: text.slice(0, colon), value: text.slice(colon + 1).trim() };
}

/** A line all in bold, or a few words and a colon: it introduces what follows and says nothing itself. */
export function isLabel(source: string): boolean {
  if (source.length > LABEL_CHARS) return false;
  return /^(\*\*|__)[^*]+\1:?$/.test(source) || /^(?:\S+ ){0,2}\S+:$/.test(plain(source));
}
