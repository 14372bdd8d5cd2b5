/** Times of day, in the appliance's own time zone. */
import { z } from 'zod';
import { HOUR } from './clock.js';

const DAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'] as const;

export const timeOfDay = z.string().regex(/^([01]?\d|2[0-3]):[0-5]\d$/, 'write a time of day such as "22:00"');

export const scheduleConfig = z.strictObject({
  at: timeOfDay,
  days: z.array(z.string().toLowerCase().pipe(z.enum(DAYS))).default([...DAYS]),
  until: timeOfDay.optional(),
});

export type Schedule = z.output<typeof scheduleConfig>;

/** Counts calendar days, so that a change to or from summer time does not shift the hour. */
function onDay(now: number, offset: number, time: string): Date {
  const [hour, minute] = time.split(':').map(Number);
  const today = new Date(now);
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() + offset, hour, minute);
}

export function nextTime(time: string, now: number): number {
  const today = onDay(now, 0, time).getTime();
  return today > now ? today : onDay(now, 1, time).getTime();
}

/** The latest moment, up to `now`, at which a run was due to start. */
export function lastDue(schedule: Schedule, now: number): number | undefined {
  return nearestDue(schedule, now, -1, (due) => due <= now);
}

export function nextDue(schedule: Schedule, now: number): number | undefined {
  return nearestDue(schedule, now, 1, (due) => due > now);
}

function nearestDue(
  { at, days }: Schedule,
  now: number,
  step: 1 | -1,
  fits: (due: number) => boolean,
): number | undefined {
  for (let offset = 0; offset < 8; offset++) {
    const due = onDay(now, step * offset, at);
    if (fits(due.getTime()) && days.some((day) => DAYS.indexOf(day) === due.getDay())) return due.getTime();
  }
  return undefined;
}

/** Until when a run that was due may still start. */
export function lastStart({ at, until }: Schedule, due: number, lateMs: number): number {
  return until === undefined ? due + lateMs : windowEnd({ at, until }, due);
}

/**
 * When the window that opened at `due` closes. On the night that summer time begins, it may have opened after the hour
 * at which it should close, and then it keeps its length.
 */
export function windowEnd({ at, until }: { at: string; until: string }, due: number): number {
  const msOf = (time: string): number => time.split(':').reduce((sum, part) => 60 * sum + Number(part), 0) * 60_000;
  const length = (msOf(until) - msOf(at) + 24 * HOUR) % (24 * HOUR) || 24 * HOUR;
  const end = nextTime(until, due);
  return end - due > length + 2 * HOUR ? due + length : end;
}

/** No time on record can be this far ahead, unless a clock was wrong. */
export const isAhead = (at: number, now: number): boolean => at > now + HOUR;

/**
 * Remembers times on record that have been seen to lie in the future. The clock was put back past them, so they say
 * nothing of tonight even once it has caught up.
 */
export class Misdated {
  private readonly times = new Set<number>();

  has(at: number, now: number): boolean {
    if (isAhead(at, now)) this.times.add(at);
    return this.times.has(at);
  }
}
