import { expect, it, onTestFinished } from 'vitest';
import { Lab } from '../vm/lab.js';
import { night } from '../vm/night.js';
import { agreedTotals, useOwnManual } from '../vm/one-truth.js';

const RULES = ['accounts_minimum_age_login_defs', 'accounts_maximum_age_login_defs', 'sshd_disable_x11_forwarding'];

it('tells the same everywhere after a limited run, a run, an undo and a rollback', async () => {
  const lab = await Lab.light();
  onTestFinished(() => lab.close());
  lab.selectRules(RULES);
  await useOwnManual(lab, RULES);

  await night(lab, '--no-model', '--reboot', '--rule', RULES[0]);
  expect(await agreedTotals(lab)).toMatchObject({ open: 2, fixed: 1, not_reviewed: 1 });
  expect(await lab.cli(['run', '--no-model', '--reboot'])).toMatchObject({ code: 0 });
  expect(await agreedTotals(lab)).toMatchObject({ open: 0, fixed: 3, not_reviewed: 1 });
  await lab.must(['undo', RULES[2]]);
  expect(await agreedTotals(lab)).toMatchObject({ open: 1, fixed: 2 });
  await lab.must(['rollback']);
  expect(await agreedTotals(lab)).toMatchObject({ open: 2, fixed: 1 });
}, 3_600_000);
