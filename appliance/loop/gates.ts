import type { Blocker, Event } from '../journal/events.js';
import type { State } from '../journal/state.js';
import { minute } from '../limits.js';
import type { Limits } from '../limits.js';
import { DAY } from '../support/clock.js';

export interface Gate {
  key: 'gate:completions' | 'gate:signs' | 'gate:breakers';
  title: string;
  level: 'PASS' | 'HOLD' | 'FAIL';
  /** The metric in words, such as "75% of 24". */
  reading: string;
}

/** The three gates as they stand at a time. The two ratios are those of the latest run. */
export function gates(state: State, now: number, limits: Limits): Gate[] {
  const ratio = (good: number, bad: number, hold: number, fail: number): Pick<Gate, 'level' | 'reading'> => {
    const samples = good + bad;
    const percent = (100 * good) / samples;
    if (samples < limits.gate_samples) return { level: 'PASS', reading: `${good} of ${samples}, too few to judge` };
    return { level: levelOf(percent < hold, percent < fail), reading: `${Math.floor(percent)}% of ${samples}` };
  };
  const { good, bad } = state.run?.completions ?? { good: 0, bad: 0 };
  const signs = state.run?.signs ?? { good: 0, bad: 0, open: [] };
  const overdue = [...signs.open].filter((sign) => (sign.until ?? Infinity) < now).length;
  const spans = state.downtime.map(({ from, to }) => Math.max(0, Math.min(to, now) - Math.max(from, now - DAY)));
  const minutes = spans.reduce((sum, ms) => sum + ms, 0) / minute;
  return [
    {
      key: 'gate:completions',
      title: 'Verified completions',
      ...ratio(good, bad, limits.completions_hold_percent, limits.completions_fail_percent),
    },
    {
      key: 'gate:signs',
      title: 'Failed items fixed in time',
      ...ratio(signs.good, signs.bad + overdue, limits.signs_hold_percent, limits.signs_fail_percent),
    },
    {
      key: 'gate:breakers',
      title: 'Outages in the last day',
      level: levelOf(minutes > limits.breaker_hold_minutes, minutes > limits.breaker_fail_minutes),
      reading: `${Math.round(minutes)} minutes`,
    },
  ];
}

function levelOf(hold: boolean, fail: boolean): Gate['level'] {
  return fail ? 'FAIL' : hold ? 'HOLD' : 'PASS';
}

/** What brings the gates' blockers in line with their metrics. */
export function gateEvents(state: State, now: number, limits: Limits): Event[] {
  return gates(state, now, limits).flatMap(({ key, title, level, reading }): Event[] => {
    if (level === (state.blockers.get(key)?.level ?? 'PASS')) return [];
    const reason = `${title}: ${reading}`;
    const ended: Event[] = state.blockers.has(key) ? [{ type: 'unblocked', key, reason }] : [];
    if (level === 'PASS') return ended;
    const blocker: Blocker = {
      key,
      kind: 'gate',
      scope: 'run',
      level,
      alarm: level === 'FAIL',
      state: 'WAITING_FOR_OPERATOR',
      owner: 'operator',
      reason: `${reason}, so ${level === 'FAIL' ? 'no more changes are made' : 'changes are made one at a time'}`,
      wake: `The metric recovers, or you run \`lift ${key}\``,
    };
    return [...ended, { type: 'blocked', blocker, items: [] }];
  });
}
