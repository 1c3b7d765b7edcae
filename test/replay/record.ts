import { mkdirSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { runsOf } from '../support/histories';
import { Service } from '../support/service';
import {
  anIssue,
  executeTasks,
  HEAD,
  inboxOf,
  MERGE,
  pass,
  postToFirstGate,
  reaches,
  waitsAt,
  workToMerge,
} from '../support/steps';
import { waitFor } from '../support/wait';

export const FOLDER = path.join(__dirname, '..', 'fixtures', 'histories');

async function liveADemand(service) {
  const { ana, rui } = service;
  const { id } = await postToFirstGate(ana, 'Export invoices', { id: 'recorded', description: '- Write the file' });
  await inboxOf(ana, id, ([item]) => item?.reminded_at);
  await rui.post(`/demands/${id}/comment`, { stage: 'prd', revision: 1, body: 'Only accountants' });
  await rui.post(`/demands/${id}/reject`, { stage: 'prd', revision: 1, reason: 'Say who may export' });
  await pass(rui, id, 'prd', 'techspec');
  await waitsAt(rui, id, 'refinement');
  await rui.post(`/demands/${id}/pause`);
  await rui.post(`/demands/${id}/resume`);
  const issues = await executeTasks(ana, id, ['T-1: Write the file', 'T-2: Add the button < T-1']);
  for (const issue of Object.values(issues)) await workToMerge(service, issue);
  await reaches(ana, id, 'done');
}

async function liveAnIssue({ ana, rui, bot }) {
  const { id } = await bot.post('/issues', anIssue({ id: 'recorded' }));
  const give = (caller, command, body = {}) => caller.post(`/issues/${id}/${command}`, body);
  await give(bot, 'start_grooming');
  await give(bot, 'groom', { acceptance_criteria: ['The date is local'] });
  await give(ana, 'assign', { agent: 'bot' });
  await give(bot, 'claim');
  await give(bot, 'block', { blocker: 'No test account' });
  await inboxOf(ana, id);
  await give(rui, 'unblock', { resolution: 'Made one', resume: true });
  await give(bot, 'submit', { commit: MERGE, pr: 3 });
  await give(rui, 'request_changes', { reason: 'Add a test' });
  await rui.verdictOf(
    await rui.request('POST', `/issues/${id}/comment`, { body: 'As a signal' }, { prefer: 'respond-async' }),
  );
  await give(bot, 'submit', { commit: HEAD, pr: 3 });
  await rui.request('POST', `/issues/${id}/approve`, { head: MERGE });
  await give(rui, 'approve', { head: HEAD });
  await give(ana, 'merge', { head: HEAD, commit: MERGE });
  await give(ana, 'close', { resolution: 'Shipped' });
}

/** Takes a demand and an issue through their whole lives, and keeps the runs that brought them to rest. */
export async function record() {
  const service = await new Service({ settings: { projects: { default: { remind_after: '2s' } } } }).start();
  try {
    await liveADemand(service);
    await liveAnIssue(service);
    mkdirSync(FOLDER, { recursive: true });
    for (const kind of ['demand', 'issue']) {
      const [run] = await waitFor(
        () => runsOf(service, `${kind}/default/recorded`),
        (runs) => runs.length === 2,
      );
      const { events } = JSON.parse(historyToJSON(run).replaceAll(`@${os.hostname()}`, '@host'));
      writeFileSync(
        path.join(FOLDER, `${kind}.json`),
        `{"events":[\n${events.map((event) => JSON.stringify(event)).join(',\n')}\n]}\n`,
      );
    }
  } finally {
    await service.remove();
  }
}
