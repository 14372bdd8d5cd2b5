import { describe, expect, it } from 'vitest';
import { defaultLimits } from '../../../appliance/limits.js';
import { Roles } from '../../../appliance/model/roles.js';

const situation = {
  title: 'Run the check daily',
  lessons: [],
  earlier: [],
  failed: {
    change: 'Write /etc/cron.daily/check.sh',
    output: 'Written.\nrun-parts: skipping /etc/cron.daily/check.sh',
    reason: 'No job runs the check; /etc/crontab has no such line',
    lesson: '',
  },
};

async function lessonFrom(cause, advice) {
  const text = JSON.stringify({ it_still_fails_because: cause, the_next_change_must: advice });
  const model = {
    info: async () => ({ contextTokens: 9000 }),
    countTokens: async () => 1,
    complete: async () => ({ text, stop: 'done' }),
  };
  return new Roles(model, defaultLimits, Math.random, new AbortController().signal, () => {}).reflect(situation);
}

describe('a lesson', () => {
  it.each(['/etc/crontab has no such line', 'run-parts: skipping /etc/cron.daily/check.sh'])(
    'quotes its cause from what the attempt showed: %s',
    async (cause) => {
      expect(await lessonFrom(cause, 'Use /etc/crontab.')).toBe(`${cause}. Instead: Use /etc/crontab.`);
    },
  );

  it('is dropped if its cause is made up, as by an endpoint that ignores the grammar', async () => {
    expect(await lessonFrom('The checker is not installed', 'Install it.')).toBeUndefined();
  });

  it('is dropped if its advice names a file that the attempt never showed', async () => {
    expect(await lessonFrom('No job runs the check', 'Edit /etc/checker/jobs.')).toBeUndefined();
  });
});
