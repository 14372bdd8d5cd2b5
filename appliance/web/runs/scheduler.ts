import type { Card } from '../../fleet/card.js';
import { Misdated, type Schedule, isAhead, lastDue, lastStart } from '../../support/schedule.js';
import { SCHEDULE } from '../tokens.js';

type Latest = Pick<NonNullable<Card['run']>, 'openedAt' | 'endedAt' | 'outcome' | 'stopRequestedBy' | 'openedBy'>;

/** Whether this run has used up the night that began at `due`. One that the service's own end cut off has not. */
function covers({ openedAt, endedAt, outcome, stopRequestedBy, openedBy }: Latest, due: number): boolean {
  if (stopRequestedBy) return Math.max(openedAt, endedAt ?? 0) >= due;
  return openedAt >= due && !(openedBy === SCHEDULE && (outcome ?? 'stopped') === 'stopped');
}

/** Says, once for each time that a schedule names, that a run is due. */
export class Scheduler {
  private served = 0;
  private readonly misdated = new Misdated();

  /** A start that was missed is made up for until the schedule's `until`, or else for `lateMs`. */
  constructor(
    private readonly schedule: Schedule,
    private readonly lateMs: number,
  ) {}

  /** No run is due until the next time that the schedule names. */
  skip(now: number): void {
    this.served = lastDue(this.schedule, now) ?? 0;
  }

  /** Whether a time has come that `due` has not been asked about. */
  isAwake(now: number): boolean {
    const due = lastDue(this.schedule, now);
    // A clock that was put back was wrong before, and the nights since are still to come.
    return due !== undefined && (due > this.served || isAhead(this.served, now));
  }

  due(now: number, latest?: Latest): { until?: number } | undefined {
    if (!this.isAwake(now)) return undefined;
    this.skip(now);
    if (latest && !this.misdated.has(latest.openedAt, now) && covers(latest, this.served)) return undefined;
    const end = lastStart(this.schedule, this.served, this.lateMs);
    return now < end ? { until: this.schedule.until === undefined ? undefined : end } : undefined;
  }
}
