/** What is worth waking someone for, as pure functions of a journal's card, its heartbeat and the time. */
import type { Alerts } from '../config.js';
import type { Card } from './card.js';
import { MISSED } from '../journal/events.js';
import type { Heartbeat } from '../loop/heartbeat.js';
import { iso, missedText, newlyMissed } from './missed.js';
import { type Schedule, isAhead } from '../support/schedule.js';

export interface Trouble {
  kind:
    | 'stale_heartbeat'
    | 'never_started'
    | 'critical_sign'
    | 'failed_gate'
    | 'halted'
    | 'blocker'
    | 'unreadable'
    | 'clock'
    | 'gitlab';
  /** Tells this occurrence from others of its kind, and stays the same while it lasts. */
  occurrence: string;
  text: string;
}

export interface Sighting {
  card: Card;
  beat?: Heartbeat;
}

function silence({ card, beat }: Sighting, alerts: Alerts, now: number): Trouble[] {
  const unended = card.run?.outcome === null;
  const last = beat?.at ?? (unended ? card.at : undefined);
  // A killed run leaves its last beat behind, also when a rollback or a reset has ended it since.
  if (last === undefined || last <= (card.run?.endedAt ?? 0)) return [];
  if (Math.abs(now - last) <= Math.max(alerts.stale_seconds * 1000, 2 * (beat?.everyMs ?? 0))) return [];
  const text = `The run has shown no heartbeat since ${iso(last)}${beat ? ` (process ${beat.pid})` : ''}. It was killed or suspended, or it hangs. End it if it is still there; \`stigwright run\` resumes it.`;
  return [{ kind: 'stale_heartbeat', occurrence: `${last}`, text }];
}

function blockers({ card }: Sighting): Trouble[] {
  return card.signs.flatMap(({ level, alarm, key, since, reason, wake }) => {
    const kind = level === 'CRITICAL' ? 'critical_sign' : level === 'FAIL' ? 'failed_gate' : 'blocker';
    if (kind === 'blocker' && !alarm) return [];
    return {
      kind,
      occurrence: `${key} ${since}`,
      text: `${level ?? 'Blocked'} ${key}: ${reason} (wakes when: ${wake})`,
    };
  });
}

function halt({ card: { run, harm } }: Sighting): Trouble[] {
  if (!run?.outcome || (run.outcome !== 'halted' && !harm)) return [];
  return [{ kind: 'halted', occurrence: `${run.endedAt}`, text: `Run ${run.id} halted: ${run.reason}` }];
}

function clock({ card }: Sighting, now: number): Trouble[] {
  if (!isAhead(card.at, now)) return [];
  const text = `The journal's last entry is dated ${iso(card.at)}, which is still to come. The appliance's clock was wrong then, or is now. Runs go on by the present clock.`;
  return [{ kind: 'clock', occurrence: `${card.at}`, text }];
}

export function troublesOf(sighting: Sighting, alerts: Alerts, now: number): Trouble[] {
  return [...silence(sighting, alerts, now), ...blockers(sighting), ...halt(sighting), ...clock(sighting, now)];
}

/** A scheduled run that is late or on record as missed, or any run that could not begin. */
export function missedStart(
  schedule: Schedule | undefined,
  sightings: Sighting[],
  alerts: Alerts,
  now: number,
): Trouble[] {
  const activities = sightings.map(({ card, beat }) => ({ ...card, beat }));
  const late = schedule && newlyMissed(schedule, activities, now - alerts.late_seconds * 1000, now);
  const signed = activities.flatMap(({ missed, signs }) =>
    missed && signs.some(({ key }) => key === MISSED) ? missed : [],
  );
  const refusals = activities.flatMap(({ refused }) => refused ?? []);
  const [last] = late ? [late] : signed;
  const refusal = last && refusals.find(({ at }) => at >= last.due);
  const why = refusal ? `It was refused: ${refusal.reason}` : 'Check the service or timer that should start it.';
  const troubles = [
    ...(last ? [{ occurrence: `${last.due}`, text: `${missedText(last)} ${why}` }] : []),
    ...refusals
      .filter((other) => other !== refusal)
      .map(({ at, reason }) => ({
        occurrence: `refused ${at}`,
        text: `At ${iso(at)} a run could not begin: ${reason}`,
      })),
  ];
  return troubles.map((trouble) => ({ ...trouble, kind: 'never_started' }));
}
