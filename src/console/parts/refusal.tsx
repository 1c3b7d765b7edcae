import type { ReactNode } from 'react';
import type { Refusal } from '../api/http';
import type { Finding } from '../api/types';
import { Status } from './status';

export function RefusalNote({ refusal }: { refusal?: Refusal | null }): ReactNode {
  if (!refusal) return null;
  const findings = refusal.problem?.findings;
  return (
    <div role="alert" className="note bad">
      {findings ? <Findings findings={findings} /> : <p className="sentence">{refusal.message}</p>}
    </div>
  );
}

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  return (
    <ul className="findings">
      {findings.map(({ severity, message, line }, index) => (
        <li key={index}>
          <Status state={severity} /> {line !== undefined && `Line ${line}: `}
          {message}
        </li>
      ))}
    </ul>
  );
}
