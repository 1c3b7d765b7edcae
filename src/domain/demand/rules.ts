import type { Rules } from '../rules';
import { after } from '../time';
import type { DemandCommand } from './commands.schema';
import { decide } from './decide';
import type { Demand, DemandEvent } from './demand';
import { effects } from './effects';
import { evolve } from './evolve';
import { journal } from './journal';
import { statusOf } from './moves';
import { next } from './next';
import { samples } from './samples';
import { demandRecord, demandSummary } from './views';
import { askOf, demandWaits } from './waits';

export const demandRules: Rules<Demand, DemandCommand, DemandEvent> = {
  decide,
  evolve,
  next,
  due(demand, policy) {
    if (!askOf(demand) || demand.reminded_at !== undefined) return undefined;
    return { at: after(demand.status_at, policy.remind_after_ms), event: { type: 'reminded' } };
  },
  effects,
  journal,
  samples,
  record: demandRecord,
  waits: demandWaits,
  listing: (demand) => ({
    keys: { state: statusOf(demand), external_ref: demand.external_ref },
    summary: demandSummary(demand),
  }),
  atRest: ({ phase }) => phase === 'done' || phase === 'canceled',
};
