/** Scheduled runs that did not happen, also while nothing was there to notice. */
import { type Blocker, MISSED } from '../journal/events.js';
import type { State } from '../journal/state.js';
import type { Journal } from '../journal/store.js';
import { type Heartbeat, readHeartbeat } from '../loop/heartbeat.js';
import { type Schedule, isAhead, lastDue, lastStart } from '../support/schedule.js';

export type Missed = NonNullable<State['missed']>;

export interface Activity {
  run?: { openedAt: number; endedAt?: number | null };
  missed?: Missed;
  beat?: Heartbeat;
}

const MOST_NIGHTS = 999;

export const iso = (at: number): string => new Date(at).toISOString().replace(/\.\d+/, '');

export function missedText({ due, nights }: Missed): string {
  return `The run due at ${iso(due)} never started${nights > 1 ? `, nor did the ${nights - 1} before it` : ''}.`;
}

/**
 * Those due up to `through` that are not on record as missed. A run that was still going when the next was due stands in
 * for it. Where no time on record can be trusted, only the latest counts.
 */
export function newlyMissed(
  schedule: Schedule,
  activities: Activity[],
  through: number,
  now: number,
): Missed | undefined {
  const times = activities.flatMap(({ run, missed, beat }) => [
    run && (run.endedAt ?? Math.max(run.openedAt, beat?.at ?? 0)),
    missed?.due,
  ]);
  const trusted = times.filter((at): at is number => at !== undefined && !isAhead(at, now));
  const due = lastDue(schedule, through);
  if (due === undefined || trusted.some((at) => at >= due)) return undefined;
  const since = trusted.length > 0 ? Math.max(...trusted) : due - 1;
  let nights = 0;
  for (let at: number | undefined = due; at !== undefined && at > since && nights < MOST_NIGHTS; nights++)
    at = lastDue(schedule, at - 1);
  return { due, nights };
}

/** Like `newlyMissed`, of those that can no longer start. */
export function lostNights(
  schedule: Schedule,
  activities: Activity[],
  lateMs: number,
  now: number,
): Missed | undefined {
  const due = lastDue(schedule, now);
  if (due === undefined) return undefined;
  return newlyMissed(schedule, activities, now < lastStart(schedule, due, lateMs) ? due - 1 : now, now);
}

/** Writes a WARNING Sign for the nights that are lost. A journal with no run has lost none. */
export function signMissed(journal: Journal, schedule: Schedule, lateMs: number, now: number): void {
  journal.update(({ run, missed: earlier }) => {
    const beat = readHeartbeat(journal.folder);
    const missed = run && lostNights(schedule, [{ run, missed: earlier, beat }], lateMs, now);
    if (!missed) return [];
    const blocker: Blocker = {
      ...{ key: MISSED, kind: 'sign', scope: 'service', level: 'WARNING' },
      ...{ state: 'WAITING_FOR_OPERATOR', owner: 'operator' },
      reason: missedText(missed),
      wake: `Two runs have started since, or you run \`lift ${MISSED}\``,
    };
    return [
      { type: 'missed', ...missed },
      { type: 'blocked', blocker, items: [] },
    ];
  });
}
