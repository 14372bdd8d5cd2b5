/**
 * What a skill gives the harness. A failed change is a value; an outage throws `Outage` and costs the item no
 * attempt; bad input throws `Refusal`. Whatever a skill returns is journalled and may reach a prompt, so the skill
 * takes secrets out first.
 */
import type { Schema } from './model/model.js';

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export const SEVERITIES = ['high', 'medium', 'low', 'unknown'] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Origin = 'operator' | 'proven' | 'imported' | 'upstream' | 'model' | 'derived' | 'side_effect';

/** A rule of the standard that an auditor goes by. It may take several items to check it. */
export interface Requirement {
  id: string;
  aliases: string[];
  title: string;
  severity: Severity;
}

/** Something that can pass or fail. */
export interface Item {
  id: string;
  /** The short name that people read and type. */
  name: string;
  /** Its other names; the command line takes them in any letter case. */
  aliases: string[];
  title: string;
  severity: Severity;
  /** Items of one family share lessons, and stand together on the dashboard. */
  family: string;
  /** A digest of what the item demands. A new one wakes a settled item and voids its proven fix. */
  revision: string;
  /** Lower stages are worked first, and a batch never spans two. */
  stage: number;
  /** It need not wait while the model drafts plans for a lower stage. */
  overtakes?: boolean;
  /** Ids of items that must be settled before this one is tried. */
  requires: string[];
  /** Ids of items that cannot hold together with this one. */
  conflicts: string[];
  /** What its fix will change, where that is known. The model works on no two items with a claim in common at once. */
  claims?: string[];
  /** Labelled identifiers for its post-mortem, such as `{ CCI: ['CCI-000366'] }`. */
  facts: Record<string, string[]>;
  /** What it counts towards in the target's standing. Absent: it counts by itself. */
  requirements?: Requirement[];
}

/** `pending`: right as configured, but only a restart can bring it into effect. After a restart it is a failure. */
export type Verdict = 'pass' | 'pending' | 'fail' | 'not_applicable' | 'not_checked' | 'inconclusive';

/** `behaviour`: it was seen to do what it is for. `setting`: the value in effect was read. `scanner`: neither. */
export type ProofStrength = 'behaviour' | 'setting' | 'scanner';

/** One step of a check that was written for a person. */
export interface Exhibit {
  command: string;
  /** What it printed, or else why it was not run. */
  output?: string;
  withheld?: string;
  /** The sentences that say when the output is a finding. */
  finding: string;
}

/** A requirement that the verdicts of its items do not settle. */
export interface Question {
  /** The requirement's. */
  id: string;
  why: string;
  /** How a person checks it. An answer holds only while this stays the same. */
  text: string;
  evidence: Exhibit[];
  /** A digest of the evidence, apart from what changes by itself. */
  fingerprint: string;
  /** The same evidence as earlier releases digested it, where that differs. Answers that they stored hold it. */
  formerFingerprint?: string;
  /** The evidence settles it as passing, and nobody need answer. */
  confirmed?: boolean;
}

export interface Grade {
  item: string;
  verdict: Verdict;
  /** Each unmet criterion in plain words. The progress rule counts them. */
  unmet: string[];
  /** What the verdict rests on: "the scanner only", "the scanner and sshd -T". */
  basis: string;
  /** The strongest evidence behind the verdict. Absent: `scanner`. */
  proof?: ProofStrength;
  /** The parts of the item that a waiver leaves as they are, each in a sentence. The verdict is on the rest. */
  exceptions?: string[];
  /** Of a failure: its cause is known and lies in no other change, so trying the same change alone would not help. */
  explained?: boolean;
  /** Only from a survey. */
  questions?: Question[];
}

export interface Grading {
  /** From a survey, every item; from a partial grading, at least those never listed before. */
  items: Item[];
  grades: Grade[];
  /** The grader's own output, by name, as digests of stored blobs. */
  artifacts: Record<string, string>;
}

/** Why an item cannot go on. One cause has one key, however many items meet it. */
export interface Obstacle {
  key: string;
  state: 'WAITING_FOR_OPERATOR' | 'BLOCKED_EXTERNAL' | 'BLOCKED_POLICY' | 'SKIPPED';
  owner: string;
  reason: string;
  /** What must become true, in words that an engineer can act on. */
  wake: string;
  /** Where a waiver is the cause: the reason that its owner gave, and its last day as YYYY-MM-DD. */
  waiver?: { reason: string; expires: string };
}

export interface Change {
  /** The whole script or plan, as an auditor reads it. */
  text: string;
  /** All that the Executor needs to apply it, now or in a later run. */
  body: Json;
  /** It is written for something that only this target has, so it is never offered to others as a proven fix. */
  local?: boolean;
  /** What it shows if it is proven. That is then kept as a lesson, for other items and targets. */
  lesson?: string;
}

export interface Task {
  item: string;
  change: Change;
}

/** One thing that a change did to one resource. */
export interface Effect {
  resource: string;
  summary: string;
  /** A unified diff. */
  diff?: string;
}

export interface Applied {
  /**
   * `error`: it reported failure, which the grade may overrule. `stopped`: it hung or flooded, and is reverted
   * whatever the grade. `conflict`: an earlier task changed what it was written against, so it did nothing and is
   * drafted again at no cost.
   */
  status: 'ok' | 'error' | 'stopped' | 'conflict';
  output: string;
  exitCode?: number;
  /** Of a plan that is made of steps, how many were begun. It stops at the first that fails. */
  stepsBegun?: number;
  /** Everything it touched. `effects` may leave out the uninteresting. */
  resources: string[];
  effects: Effect[];
  /** The digest of a stored blob from which Revert can take this change back. */
  undo?: string;
  /** Set when it failed for a cause that no other change could overcome. */
  obstacle?: Obstacle;
}

/** `warning` keeps the change and is reported; `failed` reverts it; `critical` also raises a CRITICAL Sign. */
export interface Check {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'critical';
  detail: string;
  /**
   * Set where the harm may be just what the item demands: what a person can do about it. Once two different changes
   * have failed such a check, or all that there are, the item waits for the operator.
   */
  choices?: string;
}

/** What is wrong with a target that has been changed. */
export interface Symptoms {
  /** The health checks that failed. */
  checks: Check[];
  /** The items that passed before, and fail now. */
  victims: string[];
  /** What `Evaluator.diagnose` gave, where it was asked. */
  diagnostics?: string;
}

/** What came of letting a clone do what the target will do in the months ahead. */
export interface OrdinaryDays {
  /** Failed where something that worked before the changes no longer does. */
  checks: Check[];
  /** Of the items whose fixes did not last. */
  grades: Grade[];
  /** For those who must approve the changes, each in a phrase. `untried` also says why. */
  tried: string[];
  untried: string[];
}

/** A change that is on the target. `at` is when it was first begun. */
export interface ChangeInPlace {
  item: string;
  at: number;
  applied: Applied;
}

/** A refusal or a failure that the target reports of itself, and did not before it was changed. */
export interface Complaint {
  said: string;
  /** Those whose changes most likely caused it, if any is known to bear on it. */
  items: string[];
}

export interface Brief {
  /** The Worker's standing instructions: the same for every item. */
  system: string;
  task: string;
  /** The grammar of a plan for this item. */
  plan: Schema;
  /** The grammar of a request to `Executor.inspect`, where looking around can help. */
  inspection?: Schema;
  /** The plan, where the check leaves no real choice. It is tried before the model is asked. */
  derived?: Json;
  /** Whatever `review` needs in order to judge a plan. It is only handed back, and never stored or shown. */
  forReview?: unknown;
}

/** A change that was applied, and did not fix its item. */
export interface Setback {
  origin: Origin;
  change?: Change;
  applied: Applied;
  grade?: Grade;
  /** It passed at first, and not at the proof. */
  late: boolean;
  /** It failed a health check. */
  harmful?: boolean;
}

/** `futile`: rehearsal shows that it cannot pass. `reason` is for the Worker to read. */
export type Review = { change: Change } | { refused: 'invalid' | 'futile' | 'banned'; reason: string };

/** What a change means for a target in service, for those who must approve it. */
export interface Appraisal {
  /** What it does, and to whom, in a sentence. */
  does?: string;
  restarts: string[];
  affects: string[];
  /** Why it cannot be undone. */
  irreversible?: string;
  /** What limits an undo that is possible. */
  undoLimit?: string;
  /** For each resource whose content it changed, the versions before and after. */
  versions: Record<string, string[]>;
  /** For each resource that it brought in passing, the version that stands for its absence. A later change may edit it. */
  brought?: Record<string, string[]>;
}

export interface WorkQueue {
  /** What keeps a failing item from being worked on at all: a waiver, a missing decision. */
  obstacle(item: string, signal: AbortSignal): Promise<Obstacle | undefined>;
  /** Whether the wake condition of an obstacle that `Executor.apply` reported has come true. */
  cleared(key: string, signal: AbortSignal): Promise<boolean>;
  /** The rungs of the ladder that need no model. */
  fixes(item: string, signal: AbortSignal): Promise<{ operator?: Change; upstream?: Change }>;
  /**
   * A change that does the upstream fix's job in far less time. A large run tries it first, as `derived`. Like
   * `brief`, it may read the target.
   */
  shortcut?(item: string, signal: AbortSignal): Promise<Change | undefined>;
  /**
   * The upstream fix with what it is known to lack on this target, or that alone. It is tried before the upstream
   * fix, as `derived`. Like `brief`, it may read the target.
   */
  adapted?(item: string, signal: AbortSignal): Promise<Change | undefined>;
  /**
   * Describes the target as it is. The harness calls it between attempts, and for an item that one has just broken.
   * `drafts` is how many plans the model has written for the item since it was found open.
   */
  brief(item: string, signal: AbortSignal, drafts?: number): Promise<Brief>;
  /**
   * The model's brief for an item on which changes have failed, the latest last. It can look for what stood in their
   * way. It takes the place of the usual brief, unless it gives none.
   */
  rebrief?(item: string, setbacks: Setback[], signal: AbortSignal, drafts?: number): Promise<Brief | undefined>;
  /** Checks a plan against its brief and the bans. It never reaches the target, so it may run at any time. */
  review(item: string, plan: Json, signal: AbortSignal, brief: Brief): Promise<Review>;
  /**
   * Whether the change, however it is worded, would only do again what the failed one did. It is then not tried. It
   * never reaches the target.
   */
  repeats?(change: Change, failed: { change: Change; applied: Applied }): boolean;
  /** Judges by what the change did, or without `applied` by what it says. It never reaches the target. */
  appraise?(change: Change, applied?: Applied): Appraisal;
  /**
   * The resources that are in none of these versions, and to which this change would therefore do something that
   * nobody has seen. A change that edits by structure has none.
   */
  misfits?(change: Change, versions: Appraisal['versions'], signal: AbortSignal): Promise<string[]>;
}

export interface Executor {
  /** Read-only. A bad request is answered in the text, for the Worker to read. */
  inspect(request: Json, signal: AbortSignal): Promise<string>;
  /** Applies the tasks in order, and answers each with what it alone did. */
  apply(tasks: Task[], signal: AbortSignal): Promise<Applied[]>;
}

export interface Evaluator {
  /** Grades everything, from scratch, and changes nothing. */
  survey(signal: AbortSignal): Promise<Grading>;
  /** Grades these items, and every other whose verdict can depend on the touched resources. */
  grade(items: string[], touched: string[], signal: AbortSignal): Promise<Grading>;
  /** A target that a change has cut off answers with a failed check, not an outage. */
  health(signal: AbortSignal): Promise<Check[]>;
  /** What helps to explain failed health, collected before the revert wipes it. */
  diagnose(signal: AbortSignal): Promise<string>;
  /**
   * Of these resources, those that the symptoms point to. The changes that touched them are the first to be tried
   * alone, which spares a search. It never reaches the target.
   */
  suspects?(symptoms: Symptoms, resources: string[]): string[];
  /** Why the target must not be restarted, whoever consents: it would not come back alone. The proof then waits. */
  whyNoRestart?(signal: AbortSignal): Promise<string | undefined>;
  /** Restarts the target and says whether it came back. Absent where there is nothing to restart. */
  restart?(signal: AbortSignal): Promise<Check>;
  /**
   * Runs a clone's jobs and upgrades, says whether the fixes of these items last, and puts the clone back as it was.
   * It is asked at the end of each proof. On anything but a clone it does nothing, and gives nothing.
   */
  ordinaryDays?(items: string[], signal: AbortSignal): Promise<OrdinaryDays | undefined>;
  /** Those that are new since it was last asked, in any process. It is asked at each scan, run and proof. */
  complaints?(changes: ChangeInPlace[], signal: AbortSignal): Promise<Complaint[]>;
  /** An id that changes with each restart, whoever makes it. */
  boot?(signal: AbortSignal): Promise<string>;
  /**
   * What shows that people or programs have used the target in the last `ms`, each in a phrase. It is asked before each
   * `Revert.restore`, and any sign puts `Revert.unwind` in that one's place. A target whose data does not matter has none.
   */
  use?(signal: AbortSignal, ms: number): Promise<string[]>;
}

/** Names are made by the harness, of letters, digits and hyphens, and begin with `stigwright-`. */
export interface Checkpoint {
  save(name: string, signal: AbortSignal): Promise<void>;
  /** Every checkpoint of the target, other people's too. */
  list(signal: AbortSignal): Promise<string[]>;
  /** Dropping one that does not exist is no error. */
  drop(name: string, signal: AbortSignal): Promise<void>;
  /** A transaction has ended with the target healthy and unchanged, so no new checkpoint follows. */
  confirm?(signal: AbortSignal): Promise<void>;
  /** Bytes free where checkpoints are stored, and about how many one takes. */
  space?(signal: AbortSignal): Promise<{ free: number; each: number }>;
}

export interface Revert {
  /** The cheap tier: undoes what was just applied. True only if the target is proven to be as it was before. */
  undo(applied: Applied[], signal: AbortSignal): Promise<boolean>;
  /** The sure tier. It needs no help from the target, and returns once the target can be worked on. */
  restore(checkpoint: string, signal: AbortSignal): Promise<void>;
  /**
   * Undoes every change since the checkpoint, and rewinds nothing else. It is the sure tier of a target in service.
   * Returns what it could not put back.
   */
  unwind?(checkpoint: string, signal: AbortSignal): Promise<string[]>;
  /** Takes an older change out from under later ones, or does nothing and names the resources in the way. */
  takeBack(applied: Applied, signal: AbortSignal): Promise<{ applied: Applied } | { blockedBy: string[] }>;
}

export interface Subject {
  /** What people call the target. */
  label: string;
  /** What lessons and proven fixes are keyed by, such as the operating system and the content. */
  environment: string;
  /** The operating system, as ID and VERSION_ID of os-release name it. */
  system?: { id: string; version: string };
  /** Names what is graded, where a command's flags have put it in the place of what the config says. */
  oneOff?: string;
  /** For the record: host name, digest of the content, and so on. */
  facts: Record<string, string>;
}

/** A skill, bound to one target. */
export interface Workspace {
  /** Equal for any two configs that mean the same target, so that only one of them writes to it. Each line is a key. */
  lockKey: string;
  /** What is allowed: it is never rewound, and is restarted or changed for good only with consent. */
  inService?: boolean;
  /** How it goes back. False: `Revert.restore` cannot work, so changes are always undone by `Revert.unwind`. */
  rewinds?: boolean;
  queue: WorkQueue;
  executor: Executor;
  evaluator: Evaluator;
  checkpoint: Checkpoint;
  /**
   * Takes the place of `checkpoint` for a target in service, and saves only what `Revert.unwind` needs. It lists all
   * that can be unwound to, and `checkpoint.drop` drops its checkpoints too. Absent: `checkpoint` serves for both.
   */
  marks?: Pick<Checkpoint, 'save' | 'list'>;
  revert: Revert;
  /**
   * Reaches the target and refuses one that is unfit; with `writes`, also one that could not be put back.
   * `checkpoint` and `revert.restore` work before it, since a crash may have left the target broken.
   */
  connect(options: { writes: boolean }, signal: AbortSignal): Promise<Subject>;
  /** The ids of the items with this name, where the skill knows its items before a survey. Refuses an unknown name. */
  resolve?(name: string): string[];
  close(): Promise<void>;
}

/** Content-addressed storage for what is too large for an event. */
export interface Blobs {
  put(data: Uint8Array): string;
  get(digest: string): Buffer;
}

/**
 * What a skill remembers of its target: values by topic and key. Each write is an event in the journal, so it is durable,
 * is backed up, and reaches auditors; it must hold no secret. Reading costs the same however long the history is.
 */
export interface Notes {
  read(topic: string): ReadonlyMap<string, Json>;
  /** Writes all of the values or none, and leaves the other keys alone. Null forgets a key. */
  write(topic: string, values: Record<string, Json>): void;
}

/** `rehearsal`: `connect` makes a clone to work on, and `close` removes it. `in service`: see `Workspace.inService`. */
export type Mode = 'rehearsal' | 'in service';

export interface Opening {
  /** The skill's own table of the config, not yet checked. */
  config: unknown;
  /** The config's path, for messages; paths in it are relative to its folder. */
  configFile: string;
  /** A folder that this skill may keep for this target. */
  folder: string;
  blobs: Blobs;
  /** Absent where the workspace is opened without a journal, as by `doctor`. */
  notes?: Notes;
  /** In a rehearsal, whose `notes` are its own: the target's. */
  targetNotes?: Pick<Notes, 'read'>;
  /** From the command line, as absolute paths where they are files. */
  flags: { content?: string; profile?: string; tailoring?: string; fix?: { item: string; file: string } };
  /** One of the skill's `modes`, where it is not to work on the target as usual. */
  mode?: Mode;
}

/** The default export of a skill folder's `index.js`. */
export interface Skill {
  name: string;
  /** The version of these interfaces that it was written for. */
  api: 1;
  /** `rehearse` and `apply` refuse a skill that lacks theirs. */
  modes?: Mode[];
  /** Checks the config and reads its files. It does not reach the target. */
  open(opening: Opening): Promise<Workspace>;
}
