/** Compares how the exercises went before and after the changes, and says so in words. It does no I/O. */
import { type Check, count, groupBy, oneLine, someOf } from '../../../appliance/sdk.js';
import type { Exercise } from './exercises.js';

export const DAYS_LATER = 100;
const MOST_NAMED = 5;

export interface Outcome {
  exercise: Exercise;
  /** Done the second time, months on. */
  later: boolean;
  ending: 'worked' | 'failed' | 'too long' | 'cut us off';
  seconds: number;
  /** What it showed to work, such as "the page /", and the rest of what it printed. */
  has: string[];
  said: string[];
  /** The files of configuration and the logs that it changed. */
  changed: string[];
}

export const earlier = (outcomes: Outcome[], { name }: Exercise, later: boolean): Outcome | undefined =>
  outcomes.find((one) => one.exercise.name === name && one.later === later);

/** What worked then, and does not now. */
export function lossIn(now: Outcome, then: Outcome | undefined): string | undefined {
  if (then?.ending !== 'worked') return undefined;
  const { name } = now.exercise;
  const when = now.later ? `${DAYS_LATER} days on, ` : '';
  const said = now.said.length > 0 ? `: "${oneLine(now.said.slice(-4).join(' '), 400)}"` : '';
  if (now.ending !== 'worked') return `${when}${name} ${now.ending === 'failed' ? 'fails' : 'no longer ends'}${said}.`;
  const lost = then.has.filter((thing) => !now.has.includes(thing));
  return lost.length > 0 ? `${when}${name} no longer has ${someOf(lost, 3)}${said}.` : undefined;
}

export function checkOf(losses: string[], changed: string[]): Check {
  if (losses.length === 0) return { name: 'ordinary days', status: 'ok', detail: '' };
  const cause = changed.length > 0 ? ` What changed: ${changed.slice(0, 8).join(', ')}.` : '';
  return {
    name: 'ordinary days',
    status: 'failed',
    detail: `This worked before the changes: ${losses.slice(0, MOST_NAMED).join(' ')}${cause}`,
    choices: 'Change what was refused so that it works under the rule, or waive the rule.',
  };
}

const KINDS: Record<Exercise['kind'], (number: number) => string> = {
  restart: (number) => `a restart of ${count(number, 'service')}`,
  port: (number) => `a request to ${count(number, 'port')}`,
  login: (number) => `a login to ${count(number, 'account')}`,
  job: (number) => `${count(number, 'job')} of cron and of timers`,
  rotation: () => 'the rotation of the logs',
};

function whyUntried({ ending, exercise: { kind }, has }: Outcome): string | undefined {
  if (ending === 'worked') {
    if (kind === 'port' && has.length === 0) return 'for want of a client that speaks the protocol';
    return kind === 'login' && has.length === 0 ? 'since a key does not let it in' : undefined;
  }
  return {
    failed: 'since it failed on the clone before any change, and may need the network',
    'too long': 'since it takes too long',
    'cut us off': 'since it stops the clone',
  }[ending];
}

/** For a change board, from the outcomes before the changes. */
export function accountOf(before: Outcome[]): { tried: string[]; untried: string[] } {
  const groups = groupBy(
    before.filter(({ later }) => !later),
    (outcome) => whyUntried(outcome) ?? '',
  );
  const tried = groupBy(groups.get('') ?? [], ({ exercise }) => exercise.kind);
  return {
    tried: [...tried].map(([kind, { length }]) => KINDS[kind as Exercise['kind']](length)),
    untried: [...groups].flatMap(([why, outcomes]) => {
      const names = outcomes.map(({ exercise }) => exercise.name);
      return why ? `${someOf(names, 10)}, ${why}` : [];
    }),
  };
}
