import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { ISSUE_STATES } from '../../domain/issue/moves';
import { withQuery } from '../api/http';
import { usePages } from '../api/reading';
import type { IssueSummary } from '../api/types';
import { CommandBar } from '../commands/bar';
import { newIssue } from '../commands/issue';
import { Filter, useParameter } from '../parts/filter';
import { List } from '../parts/list';
import { Empty } from '../parts/loaded';
import { Page } from '../parts/page';
import { Status } from '../parts/status';
import { Ago } from '../parts/time';
import { useProject } from '../shell/project';

export default function Issues(): ReactNode {
  const [state] = useParameter('state');
  const [, navigate] = useLocation();
  const issues = usePages<IssueSummary>(withQuery('/issues', { state }), {
    topic: state ? `issues:${state}` : 'issues',
  });
  const actions = (
    <CommandBar actions={newIssue(useProject())} onDone={({ id }) => navigate(`/issues/${id}`)}>
      <Filter name="state" values={ISSUE_STATES} />
    </CommandBar>
  );
  return (
    <Page title="Issues" actions={actions}>
      <List
        query={issues}
        empty={
          <Empty title={state ? 'No issue is in this state' : 'No issues yet'}>
            The tasks of an executed plan become issues. You can also file one yourself.
          </Empty>
        }
      >
        {(issue) => (
          <>
            <Link href={`/issues/${issue.id}`} className="title">
              {issue.title}
            </Link>
            <span className="cell name">{issue.labels.join(', ')}</span>
            <span className="cell name">{issue.delegate}</span>
            <span className="cell state">
              <Status state={issue.state} />
            </span>
            <span className="cell figure">
              <Ago at={issue.state_at} />
            </span>
          </>
        )}
      </List>
    </Page>
  );
}
