import { ApplicationFailure, getExternalWorkflowHandle, proxyActivities } from '@temporalio/workflow';
import { SLUICE } from '../../domain/actor';
import type { Effect, Tell } from '../../domain/effect';
import type { Policy } from '../../domain/policy.schema';
import { startShift } from '../shift';
import { silenceMs, type Activities, type Errand, type Journal, type Result } from '../protocol';

/** Retries are few, because a longer wait belongs in the carried state, where continue-as-new does not lose it. */
export function activities(policy: Policy): Activities {
  return proxyActivities<Activities>({
    startToCloseTimeout: '5 minutes',
    heartbeatTimeout: silenceMs(policy),
    retry: { initialInterval: '200 ms', maximumAttempts: 5 },
  });
}

async function send({ workflow_id, name, body, if_there }: Tell): Promise<void> {
  try {
    await getExternalWorkflowHandle(workflow_id).signal(name, { ...body, actor: SLUICE });
  } catch (error) {
    const isMissing = error instanceof ApplicationFailure && error.type === 'ExternalWorkflowExecutionNotFound';
    if (!(isMissing && if_there)) throw error;
  }
}

/** Does one effect. */
export async function perform(effect: Effect, errand: Errand, comments: Journal): Promise<Result | void> {
  const { writeStage, directIssues, remind, storeRows, recallRows, claimIssue, spend, askDesk, keepRun } = activities(
    errand.policy,
  );
  switch (effect.type) {
    case 'tell':
      return send(effect);
    case 'start_shift':
      return startShift({ run: effect.run, shift: effect.shift, policy: errand.policy });
    case 'ask_desk':
      return askDesk(effect, errand);
    case 'keep_run':
      return keepRun(effect);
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
