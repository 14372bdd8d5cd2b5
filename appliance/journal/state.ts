/** What the events of one journal add up to. Only the fold writes to it. */
import type { Applied, Check, Grade, Grading, Item, Origin, Subject, Verdict } from '../skill.js';
import type { Blocker, EventOf, Failure, ModelCall, Phase, Proposal } from './events.js';
import type { RunOptions, RunOutcome, Tier, Trouble } from './events.js';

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
  /** The entry that last applied it, which orders changes on the target. */
  appliedSeq: number;
  /** These five describe the last time that it was applied. */
  batch: number[];
  applied?: Applied;
  grade?: Grade;
  checks: Check[];
  reverted?: Tier;
  failure?: Failure;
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
  /** Rounds in a row with no fewer unmet criteria. */
  stalls: number;
  fewestUnmet: number;
  tokens: number;
  ms: number;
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
  /** In every run, oldest first. */
  attempts: Attempt[];
  calls: ModelCall[];
  refusals: EventOf<'plan_refused'>[];
  /** Other items' attempts that made it fail. */
  harmedBy: Attempt[];
  /** The change that is to be tried next, and the one that made it pass. */
  candidate?: Attempt;
  fix?: Attempt;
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
  /** Those that were kept or charged. */
  attempts: number;
  reason: string;
  verdict: Verdict;
  blocker?: string;
  owner?: string;
  wake?: string;
}

export interface Run {
  id: number;
  options: RunOptions;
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

export interface State {
  journal: string;
  /** Of the last entry folded. */
  seq: number;
  at: number;
  runs: Run[];
  /** The latest run, ended or not. */
  run?: Run;
  /** Why the latest `run` could not begin, until one does. */
  refused?: { at: number; reason: string };
  /** The latest survey or scan, and how long it took. */
  survey?: Survey;
  surveyMs: number;
  items: Map<string, ItemRecord>;
  queue: Map<number, Lanes>;
  attempts: Map<number, Attempt>;
  /** Attempts in the order in which they failed or were proven. */
  judged: Attempt[];
  blockers: Map<string, BlockerRecord>;
  /** The keys of those that are wider than an item; some may have ended since. */
  wide: Set<string>;
  /** Stretches of time for which a breaker was open. */
  downtime: { from: number; to: number }[];
  /** Groups of attempts that go before all other work: halves of a failed batch, or a replay. */
  groups: Attempt[][];
  /** The transaction in progress. After a crash, the sign that the target must be restored. */
  open?: { work: EventOf<'began'>['work'] | 'restore'; attempts: Attempt[] };
  /** The target failed its health checks after a revert. */
  unwell: boolean;
  /** Outages since the target was last put back. */
  setbacks: number;
  commits: number;
  /** The last committed checkpoint. */
  head?: string;
  /** The last checkpoint with no unproven change in it. */
  proven?: { checkpoint: string; grades: Map<string, Grade> };
  rollback?: RollbackPoint;
  /** There may be checkpoints that nothing needs. */
  untidy: boolean;
  /** Changes committed since `proven`, in order, and those among them that have to go. */
  ledger: Set<Attempt>;
  condemned: Set<Attempt>;
  needsProof: boolean;
  trouble?: Trouble & { probes: EventOf<'probed'>[] };
  /** The items whose state the latest entry changed. */
  moved: ItemRecord[];
}

export function emptyState(): State {
  return {
    journal: '',
    seq: 0,
    at: 0,
    runs: [],
    surveyMs: 0,
    items: new Map(),
    queue: new Map(),
    attempts: new Map(),
    judged: [],
    blockers: new Map(),
    wide: new Set(),
    downtime: [],
    groups: [],
    unwell: false,
    setbacks: 0,
    commits: 0,
    untidy: false,
    ledger: new Set(),
    condemned: new Set(),
    needsProof: false,
    moved: [],
  };
}

export function freshBudget(): Budget {
  return { tried: new Set(), rounds: 0, stalls: 0, fewestUnmet: Infinity, tokens: 0, ms: 0 };
}

export function recordOf(state: State, item: string): ItemRecord {
  const record = state.items.get(item);
  if (!record) throw new Error(`The journal knows no item ${item}`);
  return record;
}

export function attemptOf(state: State, id: number): Attempt {
  const attempt = state.attempts.get(id);
  if (!attempt) throw new Error(`The journal knows no attempt ${id}`);
  return attempt;
}

export function runOf(state: State): Run {
  if (!state.run) throw new Error('The journal holds no run');
  return state.run;
}

/** Whether the next `run` goes on with this one. */
export function resumable(run: Run | undefined): boolean {
  return run !== undefined && [undefined, 'stopped', 'halted', 'gated'].includes(run.outcome);
}

/** Breakers, gates and whatever else concerns a service or the whole run. */
export function wideBlockers(state: State): BlockerRecord[] {
  return [...state.wide].flatMap((key) => state.blockers.get(key) ?? []);
}

/** A blocker without the fold's bookkeeping, as an event carries it. */
export function plain(record: BlockerRecord): Blocker {
  const { key, kind, scope, state, owner, reason, wake, level, about, until, alarm } = record;
  return { key, kind, scope, state, owner, reason, wake, level, about, until, alarm };
}

export function passes(verdict: Verdict | undefined): boolean {
  return verdict === 'pass' || verdict === 'pending';
}

/** There is nothing to fix, and nothing to claim. */
export function moot({ verdict }: Grade): boolean {
  return verdict === 'not_applicable' || verdict === 'not_checked';
}

export function failing(checks: Check[]): Check[] {
  return checks.filter((check) => check.status === 'failed' || check.status === 'critical');
}
