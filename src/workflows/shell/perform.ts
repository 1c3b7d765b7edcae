import { getExternalWorkflowHandle, proxyActivities } from '@temporalio/workflow';
import { SLUICE } from '../../domain/actor';
import type { Effect } from '../../domain/effect';
import type { Policy } from '../../domain/policy.schema';
import { silenceMs, type Activities, type Errand, type Journal, type Result } from '../protocol';

/** Retries are few, because a longer wait belongs in the carried state, where continue-as-new does not lose it. */
export function activities(policy: Policy): Activities {
  return proxyActivities<Activities>({
    startToCloseTimeout: '5 minutes',
    heartbeatTimeout: silenceMs(policy),
    retry: { initialInterval: '200 ms', maximumAttempts: 5 },
  });
}

/** Does one effect. */
export async function perform(effect: Effect, errand: Errand, comments: Journal): Promise<Result | void> {
  const { writeStage, directIssues, remind, storeRows, recallRows, claimIssue, spend } = activities(errand.policy);
  switch (effect.type) {
    case 'tell':
      return getExternalWorkflowHandle(effect.workflow_id).signal(effect.name, { ...effect.body, actor: SLUICE });
    case 'write_stage':
      return writeStage(effect, errand, effect.change?.rejected_revision === undefined ? undefined : comments);
    case 'direct_issues':
      return directIssues(effect, errand);
    case 'remind':
      return remind(effect);
    case 'store_rows':
      return storeRows(effect);
    case 'recall_rows':
      return recallRows(effect);
    case 'claim_issue':
      return claimIssue(effect, errand);
    case 'spend':
      return spend(effect, errand);
  }
}
