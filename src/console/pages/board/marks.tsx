import type { ReactNode } from 'react';
import type { RowRecord } from '../../api/types';
import { Status } from '../../parts/status';

function WaitMark({ row: { waiting, marks } }: { row: RowRecord }): ReactNode {
  if (!waiting) return null;
  if (waiting.verification) return <Status state="needs_a_look" tone="warn" />;
  if (waiting.kind === 'decision') return <Status state="needs_a_decision" tone="warn" />;
  return marks.length === 0 && <Status state={waiting.kind} />;
}

/** The service's marks, after what the row waits for. What needs a person comes first. */
export function Marks({ row }: { row: RowRecord }): ReactNode {
  return (
    <>
      <WaitMark row={row} />
      {row.reserved && <Status state="reserved" />}
      {row.marks.map((mark) => (
        <Status key={mark} state={mark} />
      ))}
    </>
  );
}
