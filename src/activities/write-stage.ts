import { getText, putContent } from '../adapters/blobs/content';
import { entriesOf } from '../adapters/blobs/journal';
import type { BlobStore } from '../adapters/blobs/store';
import type { Reader } from '../adapters/reader/reader';
import type { Brief } from '../documents/brief';
import { executionDocument } from '../documents/execution';
import type { DemandComment } from '../domain/demand/record.schema';
import { STAGES } from '../domain/demand/stages';
import type { WriteStage } from '../domain/effect';
import { LIMITS } from '../domain/limits';
import { reportOf, type Errand, type Journal, type Result } from '../workflows/protocol';

/** Writes a stage's document. What it throws puts the demand in `error`, for a person to see. */
export interface Planner {
  write(brief: Brief): Promise<string>;
}

export interface Writing {
  blobs: BlobStore;
  reader: Reader;
  planner: Planner;
  /** Hides the service's secrets in a text. */
  mask: (text: string) => string;
}

/** Safe to repeat: a document is stored under its hash, and the demand takes one result for each job. */
export async function writeStage(
  { blobs, reader, planner, mask }: Writing,
  effect: WriteStage,
  errand: Errand,
  comments?: Journal,
): Promise<Result> {
  const report = (name: string, body: object): Result => ({ report: reportOf(name, body) });
  const { job, stage } = effect;
  const brief = await briefFor(blobs, effect, errand, comments);
  let text: string;
  try {
    text = stage === 'execution' ? executionDocument(brief) : await planner.write(brief);
  } catch (error) {
    return report('report_failure', { job, error: mask(`The planner failed: ${String(error)}`) });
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
