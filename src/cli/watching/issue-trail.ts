import type { IssueLogEntry, IssueRecord } from '../../domain/issue/record.schema';
import { TIRELESSLY, type Client } from '../client/client';
import { doingOf, type News } from '../views/road';

/** Tells each entry of an issue's log once, and each step that it finds the issue at. A quick step may pass unseen. */
export class IssueTrail {
  #last?: IssueRecord;
  #told?: number;

  /** Without `fromStart`, it begins with the latest entry. */
  constructor(
    private readonly client: Client,
    readonly id: string,
    { fromStart = false } = {},
  ) {
    if (fromStart) this.#told = 0;
  }

  async read(): Promise<News> {
    const { client, id } = this;
    const issue = await client.call<IssueRecord>('issue.show', { id }, TIRELESSLY);
    const [last, told] = [this.#last, this.#told ?? issue.decision_count - 1];
    const log =
      told < issue.decision_count
        ? (await client.list<IssueLogEntry>('issue.log', { id }, Infinity, TIRELESSLY)).items
        : [];
    [this.#last, this.#told] = [issue, issue.decision_count];
    const ifNew = (of: (issue: IssueRecord) => string | undefined): string | undefined =>
      last && of(last) === of(issue) ? undefined : of(issue);
    return {
      issue,
      entries: log.slice(told, issue.decision_count),
      doing: ifNew(doingOf),
      held_up: ifNew(({ delivery }) => delivery?.held_up),
    };
  }
}
