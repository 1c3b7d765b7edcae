import { getText, putContent } from '../adapters/blobs/content';
import { entriesOf } from '../adapters/blobs/journal';
import type { BlobStore } from '../adapters/blobs/store';
import type { Brief } from '../documents/brief';
import { executionDocument } from '../documents/execution';
import { templateDocument } from '../documents/template';
import type { DemandComment } from '../domain/demand/record.schema';
import { STAGES } from '../domain/demand/stages';
import type { WriteStage } from '../domain/effect';
import { LIMITS } from '../domain/limits';
import { reportOf, type Errand, type Journal, type Result } from '../workflows/protocol';
import { startRun } from './runs';
import type { Site } from './shift/site';

const report = (name: string, body: object): Result => ({ report: reportOf(name, body) });

/** Safe to repeat: a document is stored under its hash, a job has one run, and the demand takes one result for each job. */
export async function writeStage(site: Site, effect: WriteStage, errand: Errand, comments?: Journal): Promise<Result> {
  const { blobs, reader, masking } = site;
  const { job, stage, demand, run } = effect;
  const brief = await briefFor(blobs, effect, errand, comments);
  if (run) {
    const about = { project: demand.project, title: demand.title, subject: { demand: demand.id, stage } };
    const assignment = { role: 'planner', brief } as const;
    const hindrance = await startRun(site, { ...run, ...about, job, partners: [], assignment }, errand.policy);
    if (!hindrance) return {};
    if ('error' in hindrance) return report('report_failure', { job, error: hindrance.error });
    return report('report_over_budget', { job, reason: hindrance.over_budget });
  }

  let text: string;
  try {
    text = stage === 'execution' ? executionDocument(brief) : templateDocument(brief);
  } catch (error) {
    return report('report_failure', { job, error: masking.text(`The planner failed: ${String(error)}`) });
  }
  if (Buffer.byteLength(text) > LIMITS.bodyBytes) {
    return report('report_failure', { job, error: `The ${stage} is longer than a document may be (1 MiB).` });
  }
  const document = { ...(await reader.read('evaluate', stage, text)), sha256: await putContent(blobs, text) };
  return report('report_document', { job, document });
}

async function briefFor(blobs: BlobStore, effect: WriteStage, errand: Errand, comments?: Journal): Promise<Brief> {
  const { stage, demand, previous, change, refused, instructions, progress } = effect;
  const documents: Brief['documents'] = {};
  for (const earlier of STAGES) {
    const sha256 = effect.documents[earlier];
    if (sha256 !== undefined) documents[earlier] = await getText(blobs, sha256);
  }
  return {
    stage,
    language: errand.policy.language,
    demand,
    documents,
    previous: previous && (await getText(blobs, previous)),
    change: change && { reason: change.reason, comments: comments ? await remarksOn(blobs, effect, comments) : [] },
    refused: refused && { text: await getText(blobs, refused.sha256), findings: refused.findings },
    instructions,
    progress,
  };
}

type Remarks = NonNullable<Brief['change']>['comments'];

/** The comments on the revision that was rejected. */
async function remarksOn(blobs: BlobStore, effect: WriteStage, comments: Journal): Promise<Remarks> {
  const remarks: Remarks = [];
  for await (const { stage, revision, actor, body, quote } of entriesOf<DemandComment>(blobs, comments)) {
    if (stage === effect.stage && revision === effect.change?.rejected_revision)
      remarks.push({ by: actor, body, quote });
  }
  return remarks;
}
