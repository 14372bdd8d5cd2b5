/** What the events of one journal add up to. Only the fold writes to it. */
import type { Check, Grade, Verdict } from '../skill.js';
import type { Answer } from './answer.js';
import type { DecidedSet, Decision } from './change-set.js';
import type { Blocker, EventOf, Phase, Trouble } from './events.js';
import type { Noted } from './notes.js';
import type { Attempt, BlockerRecord, Budget, ItemRecord, Lanes, RollbackPoint, Run, Survey } from './records.js';

export type * from './records.js';

export interface State {
  journal: string;
  /** Of the last entry folded. */
  seq: number;
  at: number;
  /** In a `Journal`'s state, only the latest. */
  runs: Run[];
  /** The latest run, ended or not. */
  run?: Run;
  /** Why the latest `run` could not begin, until one does. Or why a rehearsal failed, until one ends well. */
  refused?: { at: number; reason: string; rehearsal?: true };
  /** Where the latest run is, or was when it was cut off. */
  cursor?: { step: Phase; items: string[]; since: number };
  /** The latest scheduled run that did not happen, and how many in a row ended with it. */
  missed?: Omit<EventOf<'missed'>, 'type'>;
  /** The latest survey or scan that the standing rests on, and how long the last one took. */
  survey?: Survey;
  surveyMs: number;
  items: Map<string, ItemRecord>;
  queue: Map<number, Lanes>;
  attempts: Map<number, Attempt>;
  /** The number of the latest attempt. */
  lastAttempt: number;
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
  /** For each checkpoint, when the target was last as it has it. */
  savedAt: Map<string, number>;
  /** The checkpoints that were saved in service. They can be undone to, and are never restored. */
  marks: Set<string>;
  /** The last checkpoint with no unproven change in it. */
  proven?: { checkpoint: string; grades: Map<string, Grade> };
  rollback?: RollbackPoint;
  /** Where the latest rollback went. */
  rolledBackTo?: RollbackPoint;
  /** There may be checkpoints that nothing needs. */
  untidy: boolean;
  /** Changes committed since `proven`, in order, and those among them that have to go. */
  ledger: Set<Attempt>;
  condemned: Set<Attempt>;
  needsProof: boolean;
  /** The boot in which the latest change was committed, where the target is in service. */
  changedInBoot?: string;
  /** The target has been changed since its latest survey. */
  changedSinceSurvey: boolean;
  /** Those that held for this target when they were last journalled. */
  answers: Answer[];
  /** The latest rehearsal's, with what was still to be applied of those before. */
  changeSet?: DecidedSet;
  /** The decisions on every set so far, by the digest of the change. */
  rulings: { onChanges: Map<string, Decision>; held: DecidedSet['held'] };
  /** What the skill remembers of the target. */
  notes: Noted;
  trouble?: Trouble & { probes: EventOf<'probed'>[]; repairTried?: true };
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
    lastAttempt: 0,
    judged: [],
    blockers: new Map(),
    wide: new Set(),
    downtime: [],
    groups: [],
    unwell: false,
    setbacks: 0,
    commits: 0,
    savedAt: new Map(),
    marks: new Set(),
    untidy: false,
    ledger: new Set(),
    condemned: new Set(),
    needsProof: false,
    changedSinceSurvey: false,
    answers: [],
    rulings: { onChanges: new Map(), held: new Set() },
    notes: new Map(),
    moved: [],
  };
}

export function freshBudget(): Budget {
  return {
    tried: new Set(),
    harms: new Map(),
    rounds: 0,
    drafts: 0,
    stalls: 0,
    fewestUnmet: Infinity,
    tokens: 0,
    ms: 0,
  };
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
  const { key, kind, scope, state, owner, reason, wake, waiver, level, about, until, alarm } = record;
  return { key, kind, scope, state, owner, reason, wake, waiver, level, about, until, alarm };
}

/** A proof has failed, and the change to blame has not been taken out. */
export function holdsHarm({ trouble, condemned }: State): boolean {
  return trouble !== undefined || condemned.size > 0;
}

/** It was kept, or charged to its item. */
export function isCounted({ outcome }: Attempt): boolean {
  return ['committed', 'proven', 'failed', 'undone'].includes(outcome);
}

export function isOpen({ verdict }: Pick<Grade, 'verdict'>): boolean {
  return verdict === 'fail' || verdict === 'pending' || verdict === 'inconclusive';
}

export function passes(verdict: Verdict | undefined): boolean {
  return verdict === 'pass' || verdict === 'pending';
}

/** There is nothing to fix, and nothing to claim. */
export function nothingToFix({ verdict }: Grade): boolean {
  return verdict === 'not_applicable' || verdict === 'not_checked';
}

export function failing(checks: Check[]): Check[] {
  return checks.filter((check) => check.status === 'failed' || check.status === 'critical');
}
