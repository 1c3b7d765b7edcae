import type { RowRecord } from '../../api/types';
import { toneOf, type Tone } from '../../parts/status';

/** The service's marks, after what the row waits for. What needs a person comes first. */
export function marksOf({ waiting, reserved, marks }: RowRecord): [string, Tone][] {
  const all: ([string, Tone] | false | undefined)[] = [
    waiting?.verification
      ? ['needs_a_look', 'warn']
      : waiting?.kind === 'decision'
        ? ['needs_a_decision', 'warn']
        : marks.length === 0 && waiting && [waiting.kind, 'idle'],
    reserved && ['reserved', 'idle'],
    ...marks.map((mark): [string, Tone] => [mark, toneOf(mark)]),
  ];
  return all.flatMap((mark) => (mark ? [mark] : []));
}
