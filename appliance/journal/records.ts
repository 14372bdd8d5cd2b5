/** The records that the state is made of. */
import type { Applied, Check, Grade, Grading, Item, Origin, ProofStrength, Subject, Verdict } from '../skill.js';
import type { Blocker, EventOf, Failure, Phase, Proposal } from './events.js';
import type { ModelCall } from '../model/model.js';
import type { RunOptions, RunOutcome, Tier, Triage, Trouble } from './events.js';

export type ItemState = 'QUEUED' | 'ACTIVE' | 'AWAITING_PROOF' | 'FIXED' | Blocker['state'];

export interface Attempt extends Proposal {
  run: number;
  at: number;
  /** Equal for identical changes. */
  digest: string;
  /** `released` cost the item nothing; `undone` was taken back by an operator's `undo` or `rollback`. */
  outcome: 'proposed' | 'committed' | 'proven' | 'failed' | 'released' | 'rejected' | 'undone';
  /** The Worker's calls that led to it. */
  calls: ModelCall[];
  /** When it was first tried. */
  begunAt?: number;
  /** The entry that last applied it, which orders changes on the target. */
  appliedSeq: number;
  /** The first time, where it was applied more than once. */
  first?: Pick<Attempt, 'applied' | 'appliedSeq'>;
  /** These five describe the last time that it was applied. */
  batch: number[];
  applied?: Applied;
  grade?: Grade;
  checks: Check[];
  reverted?: Tier;
  /** It failed its proof, and could not be taken out from under later changes. */
  stays?: true;
  failure?: Failure;
  /** Its failure's class, or `false_negative` where the change reported an error and was kept, since the item passed. */
  triage?: Triage | 'false_negative';
  /** Why it was released or rejected. */
  note?: string;
  /** The Reflector's words; empty where it had none. */
  lesson?: string;
  lessonId?: number;
  approvedBy?: string;
  proof?: Proof;
  /** It was committed once, and a rewind took it away. */
  replay?: boolean;
  outages: { batched: number; alone: number };
}

/** What an item has used up since a survey found it failing anew, or it was reopened or revised. */
export interface Budget {
  /** Digests of the changes that failed. */
  tried: Set<string>;
  rounds: number;
  /** The model's plans that have been reviewed. */
  drafts: number;
  /** Rounds in a row with no fewer unmet criteria. */
  stalls: number;
  fewestUnmet: number;
  tokens: number;
  ms: number;
  /** The failures of the changes that did harm, by digest, oldest first. */
  harms: Map<string, Failure>;
  /** The latest attempt that failed, and the latest reply refused since. */
  failed?: Attempt;
  refusal?: EventOf<'plan_refused'>;
  /** Why a plan was banned, while no plan has got past review. */
  ban?: string;
  advice?: EventOf<'advised'>;
}

export interface ItemRecord {
  item: Item;
  /** Of the target as last committed. */
  grade: Grade;
  /** When it was last found failing: what was there before any fix. */
  found?: Grade;
  /** When it was first found open, since it last was proven or passed by itself. */
  openSince?: number;
  /** Absent where there was never anything to do: it passes, does not apply or is not checked. */
  state?: ItemState;
  origin?: Origin;
  reason: string;
  /** When its state last changed, and in which run. */
  movedAt: number;
  movedIn: number;
  /** The key of its blocker. */
  blocker?: string;
  /** Whether the latest survey knew it, and whether the latest run was asked to fix it. */
  listed: boolean;
  inScope: boolean;
  /** When a scan last found it open after it had passed. */
  driftedAt?: number;
  /** In every run, oldest first, apart from those that are `forgotten`. */
  attempts: Attempt[];
  forgotten?: { attempts: number; digests: Set<string> };
  calls: ModelCall[];
  refusals: EventOf<'plan_refused'>[];
  /** Other items' attempts that made it fail. */
  harmedBy: Attempt[];
  /** The change that is to be tried next, and the one that made it pass. */
  candidate?: Attempt;
  fix?: Attempt;
  /** Of a side effect, the batch that made it pass. */
  through?: Attempt[];
  proof?: Proof;
  /** It has passed before a restart and failed after one, so only its own fix or a proof can lift it. */
  doubted: boolean;
  needsModel: boolean;
  budget: Budget;
  /** How often each kind of failure has struck, across runs, and the count of the latest kind. */
  failures: Map<string, number>;
  repeats: number;
  /** Where in `calls` those of the next attempt begin. */
  callsUsed: number;
  lane?: Set<ItemRecord>;
}

export interface BlockerRecord extends Blocker {
  since: number;
  run: number;
  items: Set<string>;
  /** How often it was raised; for a breaker, the outages in a row. */
  count: number;
}

export interface Survey {
  at: number;
  grading: Grading;
  subject: Subject;
}

export interface Proof {
  at: number;
  restart?: Check;
  checks: Check[];
  survey?: Survey;
  trouble?: Trouble;
  days?: Pick<EventOf<'days_passed'>, 'tried' | 'untried'>;
  /** Whether it made items FIXED. */
  held: boolean;
}

export interface ItemResult {
  id: string;
  name: string;
  title: string;
  severity: Item['severity'];
  state: ItemState;
  origin: Origin | null;
  /** It was FIXED before this run began. */
  earlier?: true;
  /** Those that were kept or charged. */
  attempts: number;
  reason: string;
  verdict: Verdict;
  proof: ProofStrength;
  exceptions?: string[];
  /** The severity as a category: 1 is high. */
  cat: 1 | 2 | 3 | null;
  blocker?: string;
  blockerKind?: Blocker['kind'];
  owner?: string;
  wake?: string;
}

export interface Run {
  id: number;
  options: RunOptions;
  /** Who began it. `options.by` is whoever last resumed it. */
  startedBy?: string;
  subject: Subject;
  limits: Record<string, number>;
  startedAt: number;
  /** When it was started or last resumed. */
  openedAt: number;
  /** The entries that belong to it. */
  firstSeq: number;
  lastSeq: number;
  endedAt?: number;
  outcome?: RunOutcome;
  reason?: string;
  stopRequestedBy?: string;
  /** Its first survey and its latest. */
  before?: Survey;
  after?: Survey;
  needsSurvey: boolean;
  proofs: Proof[];
  /** The latest warning of each name from a change that was kept. */
  warnings: Map<string, Check>;
  /** Milliseconds by phase. The model works while the target does, so they can add up to more than the run took. */
  spent: Partial<Record<Phase, number>>;
  tokens: { prompt: number; completion: number; calls: number; promptMs: number; completionMs: number };
  /** Samples for the gates. */
  completions: { good: number; bad: number };
  signs: { good: number; bad: number; open: Set<BlockerRecord> };
  /** Each restore of a checkpoint, and how much of the target's time it threw away. */
  rewinds: { at: number; ms: number }[];
  /** Why its changes are not proven yet. */
  deferred?: string;
  /** The checkpoint from before its first change. */
  baseline?: RollbackPoint;
  /** Its items as they stood when it ended. */
  results?: ItemResult[];
}

export interface RollbackPoint {
  run: number;
  checkpoint: string;
  grades: Map<string, Grade>;
}

/** The queued items of one stage, by what they wait for. */
export interface Lanes {
  ladder: Set<ItemRecord>;
  model: Set<ItemRecord>;
  drafted: Set<ItemRecord>;
}
