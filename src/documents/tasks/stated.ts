/** The dependencies that a task states, looked up. */
import type { Finding } from '../../domain/demand/evaluation.schema';
import { critical, quoted, warning } from '../findings';
import { isRequirement } from '../requirements';
import { ancestorsOf, type Entry, type Statement } from './entry';
import { cleanId, hasIdShape } from './ids';
import type { Roster } from './roster';
import { saysNone } from './vocabulary';

export interface Stated {
  /** `undefined` where the task says nothing that can be read, which is not the same as saying "none". */
  dependencies?: Entry[];
  findings: Finding[];
}

interface Reading {
  known: Entry[];
  unknown: string[];
  prose?: true;
}

const SEPARATOR = /[,;/+&]| (?:and|e) /i;
/** A story such as `US1`, or a product such as `S3` or `es2022`. */
const NO_TASK = /^(?:US|[a-z]|[A-Z]+\d$)/;
const PIECE_CHARS = 10_000;

export function statedBy(entry: Entry, roster: Roster): Stated {
  const known = new Set<Entry>();
  const findings: Finding[] = [];
  let independent = false;
  for (const { text, line, form } of entry.statements) {
    const pieces = piecesOf(text, roster);
    independent ||= pieces.length === 0 && form !== 'hint';
    for (const piece of pieces) {
      const reading = read(piece, form, roster);
      for (const dependency of reading.known) known.add(dependency);
      const says = `Task ${entry.id} depends on`;
      for (const id of reading.unknown) {
        findings.push(
          critical(`${says} ${quoted(id)} (line ${line}), an unknown id: no task in the list has it.`, line),
        );
      }
      if (reading.prose) findings.push(warning(`${says} ${quoted(piece)} (line ${line}), which names no task.`, line));
    }
  }
  // A box never waits for a box above it, and already stands for those under it.
  const above = ancestorsOf(entry);
  const dependencies = [...known].filter((other) => !above.includes(other) && !ancestorsOf(other).includes(entry));
  return { dependencies: independent || dependencies.length > 0 ? dependencies : undefined, findings };
}

/** One piece a dependency, without remarks in brackets. None at all where the text says "none". */
function piecesOf(text: string, roster: Roster): string[] {
  const whole = text.trim();
  if (whole !== '' && roster.findByTitle(whole) && !saysNone(whole)) return [whole];
  const bare = whole.replace(/\([^()]*\)/g, '').trim() || whole;
  if (saysNone(bare)) return [];
  const pieces = bare.split(SEPARATOR).map((piece) => cleanId(piece.slice(0, PIECE_CHARS)));
  return [...new Set(pieces)].filter((piece) => !saysNone(piece));
}

function read(piece: string, form: Statement['form'], roster: Roster): Reading {
  const whole = roster.find(piece) ?? roster.findByTitle(piece);
  if (whole) return { known: [whole], unknown: [] };
  // In "Node 20" or "3 retries" a number is no id, whatever the list's ids are.
  const onlyNumbers = !/\p{L}/u.test(piece.replace(/ (?:to|through|a|até) /gi, ''));
  const references = roster
    .referencesIn(piece)
    .filter(({ bare, start, word }) => !bare || onlyNumbers || (start === 0 && form !== 'hint' && word.includes('.')));
  if (references.length > 0) {
    const missing = references.filter(({ entries, bare }) => entries.length === 0 && !(bare && form === 'hint'));
    const unknown = missing.map(({ word }) => word);
    return { known: references.flatMap(({ entries }) => entries), unknown };
  }
  if (form === 'hint') return { known: [], unknown: [] };
  const meantAsId = form === 'cell' || (hasIdShape(piece) && !isRequirement(piece) && !NO_TASK.test(piece));
  return meantAsId ? { known: [], unknown: [piece] } : { known: [], unknown: [], prose: true };
}
