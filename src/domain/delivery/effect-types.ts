/** The effects of a project with a repository. */
import type { Actor } from '../actor';
import type { Address } from '../address';
import type { Stage } from '../demand/stages';
import type { TraceabilityMap } from '../demand/traceability';
import type { Issue } from '../issue/issue';
import type { Watch } from '../repository/commands.schema';
import type { Legacy } from '../run/ending.schema';
import type { Worktree } from '../run/order.schema';
import type { Instant } from '../time';
import type { Chore, PullRef } from './chores';
import type { Heard } from './reports.schema';

export type DeliveryEffect = StartChore | CancelChore | StartCrew | SyncIssue | PollForge | CommitDocuments;

export interface StartChore {
  type: 'start_chore';
  lane: 'road';
  /** What its commits and its pull request say. */
  issue: Address & { title: string; demand?: string; forge_issue?: number; criteria?: string[]; checks?: string[] };
  job: number;
  chore: Chore;
  worktree?: Worktree;
}

export interface CancelChore {
  type: 'cancel_chore';
  lane: 'road';
  issue: Address;
  job: number;
}

type Told =
  'id' | 'title' | 'state' | 'prompt' | 'acceptance_criteria' | 'requirements' | 'suggestions' | 'how_to_verify';

export interface StartCrew {
  type: 'start_crew';
  lane: 'road';
  project: string;
  demand?: string;
  issue: Required<Pick<Issue, Told>> & Pick<Issue, 'instructions'>;
  job: number;
  role: 'builder' | 'reviewer';
  round: number;
  runs: { id: string; agent: string; legacy: Legacy }[];
  worktree: Worktree;
  at: Instant;
}

export interface Objection {
  key: string;
  text: string;
}

export interface SyncIssue {
  type: 'sync_issue';
  lane: 'forge';
  issue: Address;
  /** Absent where it is to have no forge issue. */
  text?: Pick<Issue, 'title' | 'prompt' | 'acceptance_criteria' | 'labels' | 'state' | 'created_at'>;
  number?: number;
  is_adopted?: true;
  heard: Record<string, Heard>;
  objections: Objection[];
  look?: PullRef;
}

export interface PollForge {
  type: 'poll_forge';
  lane: 'forge';
  project: string;
  cursor?: string;
  watches: (Watch & { issue: string })[];
  /** The issues whose statuses are asked for this time. */
  glanced: string[];
  /** The token and the repository are checked too. */
  is_doubted: boolean;
}

export interface CommitDocuments {
  type: 'commit_documents';
  lane: 'documents';
  demand: Address & { slug: string; title: string };
  /** By their hash. */
  documents: Partial<Record<Stage, string>>;
  map: TraceabilityMap;
  /** Once the demand is done: the maintainer in whose name the branch is offered. */
  offered_by?: Actor;
}
