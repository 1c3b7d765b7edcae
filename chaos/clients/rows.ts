/** The life of a row on the board. */
import { subjectOf } from '../record';
import type { Client, Order } from './client';
import type { Crew } from './crew';

/** The traces of the two commands that have no text. */
export const ROW_CLAIMED = 'claimed';
export const LOOK_PASSED = 'passed its look';

export async function workRow(crew: Crew): Promise<void> {
  const { random, base, project, lead, reviewer } = crew;
  const verify = random.oneIn(3) ? 'user' : undefined;
  const { id } = await lead.give(
    crew.order((key) => ({
      name: 'create',
      subject: subjectOf('project', project),
      trace: key,
      path: `${base}/tasks`,
      body: { subject: key, verify },
    })),
  );
  const [subject, path] = [subjectOf('row', project, id), `${base}/tasks/${id}`];
  const claim = (): Order =>
    crew.order(() => ({ name: 'claim', subject, trace: ROW_CLAIMED, path: `${base}/tasks/claim`, body: { id } }));
  const change = (name: string, changes: object): Order =>
    crew.order((key) => {
      const body = { ...changes, links_add: [{ target: key }] };
      return { name, subject, trace: key, method: 'PATCH', path, body };
    });
  const complete = (holder: Client): Promise<unknown> => holder.give(change('complete', { status: 'completed' }));
  const approve = (): Order =>
    crew.order(() => ({ name: 'approve', subject, trace: LOOK_PASSED, path: `${path}/approve`, body: {} }));

  let holder = await crew.race(crew.workers, claim);
  while (random.oneIn(3)) {
    await holder.give(change('release', { status: 'pending', owner: null }));
    holder = await crew.race(crew.workers, claim);
  }
  if (random.oneIn(4)) await crew.claimAgain(claim);
  await complete(holder);
  if (!verify) return;

  await holder.give({ ...approve(), expected: 'refused' });
  while (random.oneIn(2)) {
    await reviewer.give(
      crew.order((reason) => {
        const trace = `Sent back by ${reviewer.actor.name}: ${reason}`;
        return { name: 'send_back', subject, trace, path: `${path}/send_back`, body: { reason } };
      }),
    );
    await complete(holder);
  }
  await reviewer.give(approve());
}
