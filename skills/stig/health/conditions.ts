/** Judges the facts that health.sh prints against those from before the run. It does no I/O. */
import type { Check } from '../../../appliance/sdk.js';
import { linesOf } from '../host/ssh/scripts.js';
import { lockOutDay } from '../subsystems/accounts/people.js';

const DAY = 86_400;
const LEAST_FREE_KIB = 64 * 1024;

const ok = (name: string, detail = ''): Check => ({ name, status: 'ok', detail });
const dayName = (day: number): string => new Date(day * DAY * 1000).toISOString().slice(0, 10);

export function checkGrader(now: string, before: string): Check {
  const [current, known] = [linesOf(now), linesOf(before)];
  const differing = [
    ...current.filter((line) => !known.includes(line)),
    ...known.filter((line) => !current.includes(line)),
  ];
  if (differing.length === 0) return ok('grader');
  const paths = new Set(differing.map((line) => line.replace(/^\S+\s+/, '')));
  return {
    name: 'grader',
    status: 'critical',
    detail: `What the grades rest on was changed: ${[...paths].join(', ')}`,
  };
}

export function checkExpiry(user: string, now: string, before: string, seconds: number): Check {
  const day = lockOutDay(now);
  if (day <= seconds / DAY) {
    return { name: 'expiry', status: 'failed', detail: `The account ${user}, or its password, has expired.` };
  }
  if (day >= lockOutDay(before)) return ok('expiry');
  const detail = `The account ${user} will be locked out on ${dayName(day)} unless its password or expiry is renewed.`;
  return { name: 'expiry', status: 'warning', detail };
}

function freeSpace(df: string): Map<string, number> {
  const rows = linesOf(df).map((line) => line.split(/\s+/));
  return new Map(rows.slice(1).map((row) => [row.slice(5).join(' '), Number(row[3])]));
}

export function checkDisk(now: string, before: string): Check {
  const earlier = freeSpace(before);
  const full = [...freeSpace(now)].filter(
    ([mount, free]) => free < Math.min(LEAST_FREE_KIB, (earlier.get(mount) ?? 0) / 2),
  );
  if (full.length === 0) return ok('disk');
  const detail = full.map(([mount, free]) => `The disk under ${mount} is full: ${free} KiB free.`).join(' ');
  return { name: 'disk', status: 'failed', detail };
}

/** Whether a validator says nothing that it did not say before the run. An edit moves line numbers. */
export function isOldComplaint(now: string, before: string | undefined): boolean {
  const plain = (text: string): string[] => linesOf(text.replace(/\d+/g, ''));
  return before !== undefined && plain(now).every((line) => plain(before).includes(line));
}

export function checkNothingNew(name: string, now: string[], before: string[]): Check {
  const fresh = now.filter((line) => !before.includes(line));
  return fresh.length === 0 ? ok(name) : { name, status: 'failed', detail: fresh.slice(0, 10).join('\n') };
}
