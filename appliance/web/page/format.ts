import { NOTHING_LEFT } from '../../journal/events.js';
import { type Tone, words } from '../../pages/format.js';
import type { Counts, RunBrief, Status, TargetView } from '../api.js';

export const STATUS_LABELS: Record<Status, string> = {
  fixed: 'Fixed',
  proof: 'Awaiting proof',
  active: 'In progress',
  blocked: 'Blocked',
  escalated: 'Escalated',
  skipped: 'Skipped',
  queued: 'Queued',
};

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
/** As in the reports. */
const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23', timeZone: 'UTC' } as const;
const minutes = new Intl.DateTimeFormat('en', clock);
const seconds = new Intl.DateTimeFormat('en', { ...clock, second: '2-digit' });
const days = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', year: 'numeric', timeZone: 'UTC' });

export const short = (value: number): string => compact.format(value);
export const time = (at: number): string => minutes.format(at);
export const exactTime = (at: number): string => seconds.format(at);
export const dateTime = (at: number): string => `${days.format(at)}, ${time(at)} UTC`;
export const total = (counts: Counts): number => Object.values(counts).reduce((sum, count) => sum + count, 0);
/** A run's own findings, without those that earlier runs had fixed. */
export const ownCounts = ({ counts, fixedEarlier }: RunBrief): Counts => ({
  ...counts,
  fixed: counts.fixed - fixedEarlier,
});
export const px = (length: number): string => `${length}px`;

export function duration(ms: number): string {
  const whole = Math.round(ms / 1000);
  if (whole < 90) return whole < 1 ? '<1 s' : `${whole} s`;
  const count = Math.round(whole / 60);
  if (count < 60) return `${count} min`;
  return `${Math.floor(count / 60)} h${count % 60 === 0 ? '' : ` ${count % 60} min`}`;
}

/** A run that wrote no end is either at work or was killed. */
export function standingOf(
  run: Pick<RunBrief, 'outcome' | 'reason'>,
  target: Pick<TargetView, 'interrupted'>,
): { label: string; tone: Tone } {
  switch (run.outcome) {
    case null:
      return !target.interrupted ? { label: 'Running', tone: 'busy' } : { label: 'Interrupted', tone: 'bad' };
    case 'complete':
      return run.reason === NOTHING_LEFT ? { label: 'Complete', tone: 'good' } : { label: 'Cut short', tone: 'warn' };
    case 'deadline':
      return { label: 'Out of time', tone: 'warn' };
    case 'gated':
      return { label: 'Stopped by a gate', tone: 'bad' };
    case 'halted':
      return { label: 'Halted', tone: 'bad' };
    default:
      return { label: words(run.outcome), tone: 'plain' };
  }
}
