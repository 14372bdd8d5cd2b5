import { expect, it, onTestFinished } from 'vitest';
import { Lab } from '../vm/lab.js';
import { night, story } from '../vm/night.js';

const [MARKED, UNDONE] = ['accounts_minimum_age_login_defs', 'account_disable_post_pw_expiration'];
const STATE = 'grep ^PASS_MIN_DAYS /etc/login.defs; lsattr -l /etc/login.defs';
const JOB = String.raw`printf '#!/bin/sh\nsed -i "s/^INACTIVE=.*/INACTIVE=99/" /etc/default/useradd\n'`;

it('edits an immutable file and keeps its mark, and claims no fix that a weekly job would undo', async () => {
  const lab = await Lab.up();
  onTestFinished(() => lab.close());
  lab.selectRules([MARKED, UNDONE]);
  await lab.ssh(`chattr +i /etc/login.defs; ${JOB} | install /dev/stdin /etc/cron.weekly/accounts`);
  const before = await lab.ssh(STATE);

  const items = await night(lab, '--no-model');
  expect(items[MARKED]).toMatchObject({ state: 'FIXED', origin: 'derived' });
  expect(await lab.ssh(STATE)).toMatch(/PASS_MIN_DAYS\s+1\n.*Immutable/);
  expect(items[UNDONE].state).toBe('WAITING_FOR_OPERATOR');
  expect((await story(lab, UNDONE)).attempts[0].failure.reason).toContain('/etc/cron.weekly/accounts has "sed');

  await lab.must(['undo', MARKED]);
  expect(await lab.ssh(STATE)).toBe(before);
}, 3_600_000);
