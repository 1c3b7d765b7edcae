/** A demand's part in its repository: the worktree that its planner reads, and the branch with its documents. */
import { stringify } from 'yaml';
import { getTexts } from '../../adapters/blobs/content';
import { Workplace } from '../../adapters/git/workplace';
import { documentsMessage, documentsTitle, updateMessage } from '../../documents/forge-texts';
import { GENERATED_ID_CHARS } from '../../domain/address';
import type { CommitDocuments } from '../../domain/delivery/effect';
import { MAP_FILE, STAGE_FILES, STAGES } from '../../domain/demand/stages';
import { digest } from '../../domain/digest';
import type { Worktree } from '../../domain/run/order.schema';
import { reportOf, type Errand } from '../../workflows/protocol';
import { Premises } from '../shift/premises';
import type { Repository, Site } from '../shift/site';
import { faultOf, repositoryOf } from './repository';

/** The fresh default branch, or what an earlier round on this worker left. It gets no set-up, and nothing is pushed from it. */
export async function readingRoom(site: Site, { clone }: Repository, project: string, name: string): Promise<Worktree> {
  const base = await clone.fetch();
  const workplace = new Workplace(clone, new Premises(site.dataFolder, { project, id: name }).folderOf(name));
  const memo = await workplace.memo();
  const commit = memo?.commit ?? base.commit;
  if (memo) await workplace.pointAt(commit);
  else {
    await workplace.make(commit);
    // A planner can do without a submodule that cannot be had.
    await workplace.checkOutSubmodules();
    await workplace.remember({ purpose: 'planning', commit });
  }
  return workplace.describe(commit, base, site.queue);
}

/** Safe to repeat: what is there already makes no commit. */
export async function commitDocuments(site: Site, effect: CommitDocuments, errand: Errand): Promise<void> {
  try {
    await commitAndOffer(site, effect, errand);
  } catch (error) {
    throw new Error((await faultOf(error, site, effect.demand.project)).detail);
  }
}

async function commitAndOffer(
  site: Site,
  { demand, documents, map, offered_by }: CommitDocuments,
  { policy }: Errand,
): Promise<void> {
  const { project, id, slug, title } = demand;
  const issue = { kind: 'issue', project, id: digest(project, 'documents', id).slice(0, GENERATED_ID_CHARS) } as const;
  if (!policy.delivery || (offered_by && (await site.workflows.query(issue, 'snapshot')))) return;
  const { clone } = repositoryOf(site, project);
  const base = await clone.fetch();
  const root = (await clone.hasNoFolder(base.commit, 'docs')) ? 'sluice-docs' : 'docs';
  const texts = await getTexts(site.blobs, documents);
  const files = new Map(
    STAGES.flatMap((stage) =>
      texts[stage] === undefined
        ? []
        : [[`${root}/${slug}/${STAGE_FILES[stage]}`, site.masking.text(texts[stage])] as const],
    ),
  );
  files.set(`${root}/${slug}/${MAP_FILE}`, site.masking.text(stringify(map)));

  const branch = `sluice/docs/${slug}`;
  const pushed = await clone.tipOf(branch);
  let commit = pushed ?? base.commit;
  // The checks are to meet the code as it is now, and not as it was when the idea was written.
  if (offered_by && !(await clone.isAncestor(base.commit, commit))) {
    const { tree, conflicts } = await clone.mergeTrees(commit, base.commit);
    if (conflicts.length === 0)
      commit = await clone.commit(tree, [commit, base.commit], updateMessage(base.branch, branch));
  }
  const tree = await clone.treeWith(commit, files);
  if (tree !== (await clone.treeOf(commit))) commit = await clone.commit(tree, [commit], documentsMessage(title, id));
  const pushing = commit === pushed ? 'pushed' : await clone.push(commit, branch);
  if (pushing !== 'pushed')
    throw new Error(`The push of ${branch} was refused: ${pushing === 'behind' ? 'it has moved' : pushing.refused}`);
  if (!offered_by) return;
  await site.workflows.signal(
    issue,
    reportOf('offer_documents', { demand: id, title: documentsTitle(title), by: offered_by, branch, commit }),
    policy,
  );
}
