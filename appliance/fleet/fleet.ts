/** All targets at a glance, for the dashboard's first page and for `status --all`. */
import type { Alerts } from '../config.js';
import { NOTHING_LEFT, type RunOutcome } from '../journal/events.js';
import type { RunSummary } from '../journal/summary.js';
import type { Heartbeat } from '../loop/heartbeat.js';
import { type Schedule, nextDue } from '../support/schedule.js';
import { missedStart, troublesOf } from './alarms.js';
import type { Severity } from '../skill.js';
import { groupBy } from '../support/group.js';
import type { Card } from './card.js';
import type { Wait } from './waits.js';

export interface Member {
  name: string;
  schedule?: Schedule;
  running: boolean;
  beat?: Heartbeat;
  /** Absent where the journal cannot be read. */
  card?: Card;
  problem?: string;
}

export interface FleetRow {
  name: string;
  /** Of its latest run, as in `status`. */
  outcome: RunOutcome | 'running' | 'silent' | null;
  /** Why its findings cannot be counted. */
  uncounted: 'unreadable' | 'unscanned' | null;
  /** Findings now, and items that wait on someone. What is not known is null, and never 0. */
  open: number | null;
  waiting: number | null;
  openBySeverity: Record<Severity, number | null>;
  waitsOn: { owner: string; items: number }[];
  lastRun: RunSummary | null;
  nextRun: number | null;
  drifted: string[];
  alarms: string[];
  warnings: string[];
}

/** The same wait on all of these targets. */
export type Decision = Wait & { targets: string[] };

export interface Fleet {
  /** Those that need a person first. */
  targets: FleetRow[];
  /** The waits that several targets share, those of the most first. */
  decisions: Decision[];
  /** The approvals that can still be withdrawn. */
  approved: Decision[];
}

const sizeOf = (waits: Wait[]): number => waits.reduce((sum, { items }) => sum + (items.length || 1), 0);

function alarmsOf({ card, beat, schedule, problem }: Member, alerts: Alerts, now: number): string[] {
  const troubles = card ? troublesOf({ card, beat }, alerts, now) : [];
  const missed = card ? missedStart(schedule, [{ card, beat }], alerts, now) : [];
  const texts = [...troubles, ...missed].map(({ text }) => text);
  return problem && !texts.some((text) => text.includes(problem)) ? [problem, ...texts] : texts;
}

function rowOf(member: Member, alerts: Alerts, now: number): FleetRow {
  const { name, card, schedule, running } = member;
  const { run, waits = [], drifted = [] } = card ?? {};
  const standing = card?.standing.scannedAt === null ? undefined : card?.standing;
  const open = (severity: Severity): number | null => standing?.bySeverity[severity].open ?? null;
  const cutShort = run?.outcome && run.outcome !== 'halted' && run.reason !== NOTHING_LEFT;
  return {
    name,
    outcome: run ? (run.outcome ?? (running ? 'running' : 'silent')) : null,
    uncounted: card ? (standing ? null : 'unscanned') : 'unreadable',
    open: standing?.totals.open ?? null,
    waiting: card ? sizeOf(waits) : null,
    openBySeverity: { high: open('high'), medium: open('medium'), low: open('low'), unknown: open('unknown') },
    waitsOn: [...groupBy(waits, ({ owner }) => owner)].map(([owner, own]) => ({ owner, items: sizeOf(own) })),
    lastRun: run ?? null,
    nextRun: (schedule && nextDue(schedule, now)) ?? null,
    drifted,
    alarms: alarmsOf(member, alerts, now),
    warnings: cutShort && run.reason ? [run.reason] : [],
  };
}

function urgentFirst(a: FleetRow, b: FleetRow): number {
  const ranks = [a, b].map(({ alarms, waiting, openBySeverity, drifted, open }) => [
    Math.sign(alarms.length),
    Math.sign(waiting ?? 0),
    +(open === null),
    openBySeverity.high ?? 0,
    drifted.length,
    open ?? 0,
  ]);
  const [first = [], second = []] = ranks;
  return second.map((rank, at) => rank - (first[at] ?? 0)).find(Boolean) ?? a.name.localeCompare(b.name);
}

export function decisionsOf(
  members: Pick<Member, 'name' | 'card'>[],
  list: 'waits' | 'approved' = 'waits',
): Decision[] {
  const waits = members.flatMap(({ name, card }) => card?.[list].map((wait) => ({ wait, name })) ?? []);
  return [...groupBy(waits, ({ wait }) => wait.decision).values()].flatMap((all) => {
    const items = [...new Set(all.flatMap(({ wait }) => wait.items))];
    return all[0] ? { ...all[0].wait, items, targets: all.map(({ name }) => name) } : [];
  });
}

export function fleetOf(members: Member[], alerts: Alerts, now: number): Fleet {
  const decisions = decisionsOf(members).filter(({ targets }) => targets.length > 1);
  return {
    targets: members.map((member) => rowOf(member, alerts, now)).sort(urgentFirst),
    decisions: decisions.sort(
      (a, b) => Math.sign(b.choices.length) - Math.sign(a.choices.length) || b.targets.length - a.targets.length,
    ),
    approved: decisionsOf(members, 'approved'),
  };
}
