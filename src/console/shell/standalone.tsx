import type { ReactNode } from 'react';
import icon from '../icon.svg';

/** A page outside any project, and so with no frame around it. */
export function Standalone({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="standalone">
      <title>{`${title} · Sluice`}</title>
      <img src={icon} alt="" width={40} height={40} />
      <h1>{title}</h1>
      <div className="stack">{children}</div>
    </main>
  );
}
