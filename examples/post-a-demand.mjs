// A service posts a ticket as a demand, and prints the PRD once that waits for a person.
//   SLUICE_TOKEN=$(sluice token create --name helpdesk --role service) node examples/post-a-demand.mjs
import { setTimeout as sleep } from 'node:timers/promises';
import { Sluice } from 'sluice';

const { SLUICE_URL = 'http://127.0.0.1:7420', SLUICE_TOKEN = '', SLUICE_PROJECT } = process.env;
const sluice = new Sluice({ url: SLUICE_URL, token: SLUICE_TOKEN, project: SLUICE_PROJECT });

// With the ticket as the key, this makes one demand however often it is run.
const ticket = 'HELP-1042';
let demand = await sluice.createDemand(
  { title: 'Export invoices as CSV', description: 'Accountants copy them by hand.', external_ref: ticket },
  { idempotencyKey: ticket },
);

while (demand.status === 'orchestrating') {
  await sleep(500);
  demand = await sluice.getDemand(demand.id);
}
console.log(`Demand ${demand.id} is ${demand.status}, at its ${demand.cursor}.`);
if (demand.stages.prd.revision > 0) console.log(await sluice.getDocument(demand.id, 'prd'));
