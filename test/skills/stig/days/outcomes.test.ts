import { expect, it } from 'vitest';
import { accountOf, lossIn } from '../../../../skills/stig/days/outcomes.js';

const outcome = (changes = {}, kind = 'job') => ({
  ...{ exercise: { kind, name: `the ${kind}` }, later: false, ending: 'worked', has: [], said: [] },
  ...changes,
});

it.each([
  [{}, {}, undefined],
  [{}, { ending: 'failed', said: ['no way'] }, 'the job fails: "no way".'],
  [{}, { ending: 'too long', later: true }, '100 days on, the job no longer ends.'],
  [{ ending: 'failed' }, { ending: 'failed' }, undefined],
  [{ has: ['SFTP', 'a login'] }, { has: ['a login', 'more'] }, 'the job no longer has SFTP.'],
])('compares %j with %j', (then, now, loss) => expect(lossIn(outcome(now), outcome(then))).toBe(loss));

it('counts as tried only what was seen to work', () => {
  const before = [outcome(), outcome({ later: true }), outcome({ ending: 'too long' }), outcome({}, 'port')];
  expect(accountOf(before)).toEqual({
    tried: ['1 job of cron and of timers'],
    untried: ['the job, since it takes too long', 'the port, for want of a client that speaks the protocol'],
  });
});
