import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRead } from '../../api/reading';
import type { RowRecord } from '../../api/types';
import { CommandBar } from '../../commands/bar';
import { useOffered } from '../../commands/offered';
import { rowActions } from '../../commands/row';
import { Dialog } from '../../parts/dialog';
import { Loaded } from '../../parts/loaded';
import { Facts, Outside } from '../../parts/page';
import { Status } from '../../parts/status';
import { Ago } from '../../parts/time';
import { Marks } from './marks';

export function RowSheet({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const query = useRead<RowRecord>(`/tasks/${id}`, { topic: 'board' });
  const offered = useOffered(`/tasks/${id}`, { topic: 'board' });
  return (
    <Dialog title={query.data?.subject ?? 'Row'} isSheet onClose={onClose}>
      <Loaded query={query}>
        {(row) => (
          <div className="stack">
            <p className="line">
              <Status state={row.status} />
              {row.archived && <Status state="archived" />}
              <Marks row={row} />
            </p>
            {row.waiting?.detail && <p className="note warn">{row.waiting.detail}</p>}
            <CommandBar
              actions={rowActions(row)}
              offered={offered}
              onDone={(_made, { name }) => name === 'delete' && onClose()}
            />
            {row.detail && <p className="said">{row.detail}</p>}
            <RowFacts row={row} />
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function RowFacts({ row }: { row: RowRecord }): ReactNode {
  const { id, parent, issue, demand, waiting, links } = row;
  const toRow = (other: string): ReactNode => (
    <Link key={other} href={`/board/${other}`}>
      {other}
    </Link>
  );
  return (
    <Facts
      of={{
        Id: <code>{id}</code>,
        Owner: row.owner,
        Epic: parent && <Link href={`/board?epic=${parent}`}>{row.parent_subject}</Link>,
        Rows: row.rollup && <Link href={`/board?epic=${id}`}>{row.rollup} completed</Link>,
        Issue: issue && <Link href={`/issues/${issue}`}>{issue}</Link>,
        Demand: demand && <Link href={`/demands/${demand}/plan`}>{demand}</Link>,
        'Waits on': waiting?.on && toRow(waiting.on),
        'Depends on': row.depends_on?.map(toRow),
        Estimate: row.estimate,
        Worked: row.attempt > 0 && row.worked,
        Attested: row.attested?.evidence,
        Links:
          links.length > 0 &&
          links.map(({ target, label = target }) => (
            <Outside key={target} href={target}>
              {label}
            </Outside>
          )),
        Updated: <Ago at={row.updated_at} />,
      }}
    />
  );
}
