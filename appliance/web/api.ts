/** What the API answers with. The page imports these types, and docs/service.md describes them. */
import type { BlockerKind, Event, Phase, RunOptions, Tier } from '../journal/events.js';
import type { Attempt, ItemResult } from '../journal/state.js';
import type { Counts, Status } from '../journal/status.js';
import type { RunSummary } from '../journal/summary.js';
import type { Gate as GateReading } from '../loop/gates.js';
import type { Lesson } from '../memory/memory.js';
import type { Section } from '../pages/views.js';
import type { RuleStanding, Summary } from '../standing/standing.js';
import type { Check, Effect, Grade, Origin, Verdict } from '../skill.js';

export { STATUSES } from '../journal/status.js';
export type Tally = Record<Verdict, number>;

export { SEVERITIES } from '../skill.js';
export const ROLES = ['operator', 'auditor'] as const;

export interface User {
  name: string;
  role: (typeof ROLES)[number];
}

export interface TargetView {
  id: string;
  skill: string;
  /** The number of its latest run. */
  run: number | null;
  /** Whether a run is at work now, in this service or another process. */
  running: boolean;
  /** Whether the latest run's process has gone without writing its end. */
  interrupted: boolean;
  schedule: { at: string; days: string[]; until?: string } | null;
  /** Why the latest run could not begin or go on, or why the journal cannot be read. */
  problem: string | null;
  /** False while its journal is damaged or lost. Nothing else is known of it then. */
  readable: boolean;
  reports: string[];
  /** The latest change set's number, and the last journal entry, which may have decided on it. */
  changeSet: { id: number; seq: number } | null;
  /** Changes whenever its standing may have. */
  standingVersion: string;
}

/** A rule in a list. Its evidence is asked for apart. */
export type RuleRow = Omit<RuleStanding, 'question' | 'items'> & {
  asked: boolean;
  items: { id: string; name: string }[];
};

/** An item that is fixed now. It may count towards several rules, or towards none. */
export interface Fix extends Pick<ItemResult, 'id' | 'name' | 'title' | 'severity' | 'proof'> {
  rules: string[];
}

export interface StandingView extends Summary {
  rules: RuleRow[];
  fixes: Fix[];
}

export interface Edge {
  to: string;
  kind: 'requires' | 'conflicts' | 'harmed_by';
}

export interface ItemView extends ItemResult {
  status: Status;
  family: string;
  aliases: string[];
  edges: Edge[];
}

export interface RunBrief extends RunSummary {
  target: string;
}

export interface Gate extends GateReading {
  /** Whether it is in force, and so can be lifted. */
  raised: boolean;
}

/** An open breaker, or a Sign. */
export interface Alarm {
  key: string;
  kind: BlockerKind;
  level: string;
  reason: string;
  until: number | null;
}

export interface Budget {
  name: string;
  used: number;
  limit: number;
  unit: 'ms' | 'tokens';
}

export interface ModelUse {
  name: string;
  device: string;
  calls: number;
  /** Tokens a second. */
  reading: number;
  writing: number;
}

/** A journal entry in one line, with the items that it moved. An item with nothing left to do moves to null. */
export interface Note {
  seq: number;
  at: number;
  type: Event['type'];
  text: string;
  moves: [item: string, status: Status | null][];
}

/** What limits a run. Items go by their names. */
export interface OptionsView extends Required<
  Pick<RunOptions, 'only' | 'severities' | 'noModel' | 'noUpstream' | 'noMemory' | 'approval'>
> {
  until: number | null;
  changeSet: number | null;
}

export interface NextRun {
  /** The number of the unfinished run that it would go on with, or of the unfinished `apply` that it would end. */
  resumes: number | null;
  givesUp: number | null;
  options: OptionsView;
}

export interface RunView extends RunBrief {
  /** Since it was last started or resumed. */
  options: OptionsView;
  /** The last journal entry that this view takes in. */
  seq: number;
  /** Items that did not apply at first, until a fix made them. */
  lateFindings: number;
  /** Of the latest run: the verdicts as they are now, after any undo, rollback or scan. */
  now: Tally | null;
  stopRequestedBy: string | null;
  progress: { at: number; counts: Counts }[];
  gates: Gate[];
  alarms: Alarm[];
  budgets: Budget[];
  model: ModelUse | null;
  spent: Partial<Record<Phase, number>>;
  warnings: Check[];
  activity: Omit<Note, 'moves'>[];
  items: ItemView[];
  /** Whether `items` holds only those that changed after `since`. */
  partial: boolean;
}

export interface Replay {
  items: string[];
  /** The first step sets every item as the run found it. A move names its item by its place in `items`. */
  steps: { at: number; text: string; moves: [item: number, status: Status | null][] }[];
}

export interface AttemptView {
  attempt: number;
  run: number;
  at: number;
  origin: Origin;
  outcome: Attempt['outcome'];
  text: string;
  output: string;
  effects: Effect[];
  /** The checks that were not ok. */
  checks: Check[];
  batch: number;
  tokens: number;
  grade?: Grade;
  triage?: Attempt['triage'];
  reason?: string;
  diagnostics?: string;
  reverted?: Tier;
  approvedBy?: string;
  lesson?: string;
}

export interface PostMortem {
  item: ItemView;
  /** What the dashboard, the report and `explain` show. */
  story: Section[];
  facts: Record<string, string[]>;
  found: Grade | null;
  /** At the run's last full scan. */
  grade: Grade | null;
  /** What made it FIXED: when, after which restart, and the checks that were not ok. */
  proof: { at: number; restart: string | null; warnings: Check[] } | null;
  attempts: AttemptView[];
  refusals: { reason: string; reply: string }[];
  lessons: Lesson[];
  /** What an operator can do with it now. */
  held: number | null;
  /** The attempt that is approved and not yet applied. */
  approved: number | null;
  reopenable: boolean;
}

export interface Standing {
  verdict: Verdict | null;
  status: Status | null;
}

export interface Difference {
  id: string;
  name: string;
  title: string;
  from: Standing;
  to: Standing;
}

export type { EntryView, SetView } from '../pages/views.js';
export type { Decision, Fleet, FleetRow } from '../fleet/fleet.js';
export type { Counts, Lesson, RuleStanding, Status };
