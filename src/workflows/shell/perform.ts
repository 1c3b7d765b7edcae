import { getExternalWorkflowHandle, proxyActivities } from '@temporalio/workflow';
import { SLUICE } from '../../domain/actor';
import type { Effect } from '../../domain/effect';
import type { Policy } from '../../domain/policy.schema';
import { silenceMs, type Activities, type Errand, type Journal, type Message } from '../protocol';

/** Retries are few, because a longer wait belongs in the carried state, where continue-as-new does not lose it. */
export function activities(policy: Policy): Activities {
  return proxyActivities<Activities>({
    startToCloseTimeout: '5 minutes',
    heartbeatTimeout: silenceMs(policy),
    retry: { initialInterval: '200 ms', maximumAttempts: 5 },
  });
}

/** Does one effect, and gives the command that reports its result, if it has one. */
export async function perform(effect: Effect, errand: Errand, comments: Journal): Promise<Message | void> {
  const { writeStage, directIssues, remind } = activities(errand.policy);
  switch (effect.type) {
    case 'tell':
      return getExternalWorkflowHandle(effect.workflow_id).signal(effect.name, { ...effect.body, actor: SLUICE });
    case 'write_stage':
      return writeStage(effect, errand, effect.change?.rejected_revision === undefined ? undefined : comments);
    case 'direct_issues':
      return directIssues(effect, errand);
    case 'remind':
      return remind(effect);
  }
}
