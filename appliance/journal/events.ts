/** Everything that can be written in a journal. Times are milliseconds since 1970; `by` names a person or a schedule. */
import type { Advice, ModelCall } from '../model/model.js';
import type { Applied, Change, Check, Grade, Grading, Json, Obstacle, Origin, Severity, Subject } from '../skill.js';
import type { Answer } from './answer.js';
import type { ChangeSet } from './change-set.js';

export interface RunOptions {
  /** Items to fix, by any of their names; ids once journalled. Everything else is still watched for regressions. */
  only?: string[];
  severities?: Severity[];
  noModel?: boolean;
  noUpstream?: boolean;
  /** Withholds proven fixes and the lessons of other items. */
  noMemory?: boolean;
  /** Surveys, says what would be tried first, and starts no run. */
  dryRun?: boolean;
  /** When the run must be over, its last proof included. */
  until?: number;
  /** `model` holds each plan that a model wrote until it is approved, and `all` every change. */
  approval?: 'none' | 'model' | 'all';
  /** The change set that it applies, and the target whose rehearsal made it. It then makes no other change. */
  changeSet?: { id: number; from: string };
  /** Set by the run itself, from its workspace or from what it sees on the target. The next two count only then. */
  inService?: boolean;
  /** It may restart the target, also outside the configured window. */
  reboot?: boolean;
  /** It may make changes that cannot be undone. */
  irreversible?: boolean;
  /** For an interrupted change: true restores its snapshot at any cost, and false goes on with whatever an undo leaves. */
  rewind?: boolean;
  /** The schedule started it, and no person. */
  scheduled?: boolean;
  by?: string;
}

/** The reason of a `complete` run that nothing cut short. */
export const NOTHING_LEFT = 'Nothing is left to try';

/** The key of the Sign for scheduled runs that did not happen. */
export const MISSED = 'missed';

/** The next `run` resumes one that ended `stopped`, `halted` or `gated`, and one that never wrote its end. */
export type RunOutcome = 'complete' | 'deadline' | 'gated' | 'stopped' | 'halted' | 'rolled_back' | 'abandoned';

export type Phase = 'survey' | 'brief' | 'apply' | 'grade' | 'health' | 'checkpoint' | 'revert' | 'restart' | 'model';

/** Why an attempt was charged to its item. */
export type Triage =
  | 'health_failure'
  /** Healthy and applied without error, but still failing. */
  | 'evaluator_gap'
  | 'clean_failure'
  /** It hung or flooded. */
  | 'stopped'
  | 'inconclusive'
  | 'not_applicable'
  | 'regression'
  /** It passed when applied, and not at the proof. */
  | 'failed_proof';

/**
 * `none`: it had touched nothing. `take_back`: taken out from under changes that were kept. `unwound`: all changes
 * since the checkpoint were undone, where it was not to be restored.
 */
export type Tier = 'none' | 'undo' | 'take_back' | 'checkpoint' | 'unwound';

export type BlockerKind =
  /** From `WorkQueue.obstacle`. */
  | 'obstacle'
  /** From `Executor.apply`. */
  | 'external'
  | 'dead_letter'
  /** What the item demands hurts someone, so a person decides. */
  | 'harm'
  | 'approval'
  | 'dependency'
  | 'undone'
  /** Holds for this run only: a withheld rung, the deadline, a full disk, a missing model. */
  | 'deferred'
  | 'sign'
  | 'gate'
  | 'breaker';

export interface Blocker extends Obstacle {
  kind: BlockerKind;
  scope: 'item' | 'service' | 'run';
  /** Of a Sign, or of a gate. */
  level?: 'WARNING' | 'BLOCK' | 'CRITICAL' | 'HOLD' | 'FAIL';
  /** The item whose success resolves this Sign. */
  about?: string;
  /** When a Sign's window closes, or a breaker goes half-open. */
  until?: number;
  /** Someone should be told now, and not in the morning. */
  alarm?: boolean;
}

/** What a proof found that no single item answers for. */
export interface Trouble {
  /** Failed checks, the restart among them. */
  checks: Check[];
  /** Items that passed at the last proven checkpoint and fail now. */
  victims: string[];
  diagnostics: string;
  /** The checks failed only in the ordinary days on a clone. */
  inDays?: true;
}

export interface Proposal {
  /** Numbers attempts through the whole journal. */
  attempt: number;
  item: string;
  origin: Origin;
  change: Change;
  /** How many commits the target had seen when the change was written. */
  basis: number;
  /** Of an imported fix: the import that brought it. */
  source?: string;
  /** Ids of the lessons in its prompt. */
  lessons?: number[];
  /** Set where it repairs a regression that these attempts caused. */
  repairs?: number[];
}

export interface Failure {
  attempt: number;
  triage: Triage;
  reason: string;
  /** The health checks that it failed. */
  checks?: Check[];
  victims?: string[];
  diagnostics?: string;
}

export type Event =
  // Runs
  | { type: 'created'; journal: string }
  | { type: 'run_started'; run: number; options: RunOptions; subject: Subject; limits: Record<string, number> }
  /** `stale`: it has lain so long that the target is surveyed again. */
  | {
      type: 'run_resumed';
      run: number;
      options: RunOptions;
      subject: Subject;
      limits: Record<string, number>;
      stale: boolean;
    }
  | { type: 'run_refused'; reason: string; rehearsal?: true }
  /** The names in `only`, once the survey has shown which items they mean. */
  | { type: 'scoped'; only: string[] }
  | { type: 'run_ended'; outcome: RunOutcome; reason: string }
  | { type: 'surveyed'; purpose: 'scan' | 'opening' | 'proof'; grading: Grading; subject: Subject }
  | { type: 'warned'; check: Check }
  /** The target is in use, so the run rewinds nothing from here on. */
  | { type: 'found_in_service'; boot?: string }
  /** The appliance's clock was put back during a run. `ms` is negative. */
  | { type: 'clock_stepped'; ms: number }
  /** Moves the cursor. Without `item`, the step concerns the open transaction. */
  | { type: 'stepped'; step: Phase; item?: string }
  | { type: 'spent'; phase: Phase; ms: number }
  /** Scheduled runs that did not happen: the latest, and how many in a row. */
  | { type: 'missed'; due: number; nights: number }
  // Finding a change
  | ({ type: 'proposed' } & Proposal)
  | { type: 'needs_model'; item: string }
  | ({ type: 'model_called' } & ModelCall)
  /** A reply that never reached the target. `last` ends the round. `source` is as in a proposal. */
  | {
      type: 'plan_refused';
      item: string;
      refused: string;
      reason: string;
      reply: string;
      last: boolean;
      source?: string;
    }
  /** Without `text`, the Reflector gave nothing of use. */
  | { type: 'reflected'; attempt: number; text?: string; lesson?: number }
  | { type: 'advised'; item: string; advice: Advice; text: string; prerequisite?: string }
  // The transaction. From `began` until a commit or a revert, the target is not to be trusted.
  | { type: 'checkpointed'; checkpoint: string }
  | { type: 'began'; work: 'attempt' | 'proof' | 'probe' | 'withdrawal'; attempts: number[] }
  | { type: 'applied'; attempt: number; applied: Applied }
  | { type: 'checked'; when: 'before' | 'after' | 'reverted'; checks: Check[] }
  | { type: 'graded'; grading: Grading }
  /** Items that seemed to regress, and fail just the same with the change reverted. */
  | { type: 'drifted'; grades: Grade[] }
  | { type: 'taken_back'; attempt: number; applied: Applied }
  | { type: 'committed'; attempts: number[]; checkpoint: string; grading: Grading; boot?: string }
  | { type: 'reverted'; tier: Tier; checkpoint: string }
  | ({ type: 'failed' } & Failure)
  /** Ends an attempt at no cost to its item. */
  | { type: 'released'; attempt: number; reason: string }
  /** The members of a failed batch, to be tried again in these groups. */
  | { type: 'split'; groups: number[][]; reason: string }
  | { type: 'pruned'; checkpoints: string[] }
  // Proof, and late trouble
  | { type: 'restarted'; check: Check }
  /** What the proof's ordinary days on a clone tried, and what they could not. */
  | { type: 'days_passed'; tried: string[]; untried: string[] }
  /** `asItIs`: it was a scan's, so a change that failed it stays in place, and its item is open again. */
  | { type: 'proof_ended'; checkpoint: string; asItIs?: boolean }
  /** The target may not be restarted now, so its changes stay unproven. */
  | { type: 'proof_deferred'; reason: string }
  | ({ type: 'trouble_found' } & Trouble)
  | { type: 'probed'; attempts: number[]; bad: boolean }
  | { type: 'trouble_closed'; finding: 'repaired' | 'culprit' | 'there_before' | 'not_reproduced' | 'not_searched' }
  /** Commits the removal of committed changes. With `by`, an operator asked for it. With `stay`, they are given up and remain. */
  | { type: 'withdrawn'; attempts: number[]; checkpoint: string; grading: Grading; by?: string; stay?: true }
  /** The last proven checkpoint is the committed one again, and the changes since are to be replayed. */
  | { type: 'rewound' }
  // Blockers
  | { type: 'blocked'; blocker: Blocker; items: string[] }
  | { type: 'unblocked'; key: string; reason: string }
  | { type: 'woken'; item: string; reason: string }
  /** `attempts` were being applied or graded when it struck. `restore`: it has lasted, so the target may be hung. */
  | { type: 'outage'; service: string; message: string; until: number; attempts: number[]; restore: boolean }
  /** What the skill remembers. Null forgets a key. */
  | { type: 'noted'; topic: string; values: Record<string, Json> }
  // Change sets
  | { type: 'rehearsed'; set: ChangeSet }
  /** Null withdraws a decision. */
  | { type: 'set_decided'; set: number; items: string[]; approved: boolean | null; by: string; reason: string }
  // Operators
  | { type: 'answered'; answers: Answer[]; by: string }
  | { type: 'reopened'; item: string; by: string }
  | { type: 'approved'; item: string; attempt: number; by: string }
  | { type: 'approval_withdrawn'; item: string; attempt: number; by: string }
  | { type: 'rejected'; item: string; attempt: number; by: string; reason: string }
  | { type: 'lifted'; key: string; by: string }
  | { type: 'lesson_retired'; lesson: number; by: string }
  | { type: 'fix_retired'; item: string; by: string }
  | { type: 'stop_requested'; by: string }
  | { type: 'rolled_back'; run: number; checkpoint: string; by: string; saved?: string }
  | { type: 'abandoned'; by: string; reason: string }
  /** These blobs, each a grader's own output, were deleted. */
  | { type: 'scans_deleted'; digests: string[]; by: string }
  /** The journal was put back as it was at this time, and does not know what the target went through since. */
  | { type: 'restored'; from: number; by: string };

export type EventOf<T extends Event['type']> = Extract<Event, { type: T }>;

export interface Entry {
  /** Counts from 1, without gaps. */
  seq: number;
  at: number;
  /** Covers this entry and, through the hash before it, all earlier ones. */
  hash: string;
  event: Event;
}
