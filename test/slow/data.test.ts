/** With default settings, `run` never rewinds what an application has written. */
import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { OPERATOR_ONLY, story } from '../vm/night.js';

const RULE = 'accounts_minimum_age_login_defs';
const BOOK = '/var/lib/ledger/book';
let lab: Lab;

beforeAll(async () => {
  lab = await Lab.up('plain', { disposable: false });
  lab.selectRules([RULE]);
  lab.editConfig(({ stig }) => (stig.timer_seconds = 30));
});
afterAll(() => lab?.close());

it('keeps the rows of an application that wakes up during a fix, which then cuts SSH off', async () => {
  const application = `until [ -e /run/wake ]; do sleep 1; done; mkdir /var/lib/ledger; seq 14 >${BOOK}`;
  await lab.ssh(`systemd-run --unit ledger sh -c '${application}'`);
  lab.write(
    'fix.sh',
    `touch /run/wake; sed -i 's/^PASS_MIN_DAYS.*/PASS_MIN_DAYS 1/' /etc/login.defs; sleep 5\nsystemctl stop ssh; pkill -x sshd\n`,
  );
  execFileSync('install', ['-D', 'fix.sh', `fixes/${RULE}.sh`], { cwd: lab.folder });
  const { stdout } = await lab.cli(['run', ...OPERATOR_ONLY]);

  expect((await lab.ssh(`wc -l <${BOOK}; grep ^PASS_MIN_DAYS /etc/login.defs`)).split(/\s+/)).toEqual([
    '14',
    'PASS_MIN_DAYS',
    '0',
    '',
  ]);
  expect((await story(lab, RULE)).attempts).toMatchObject([{ outcome: 'failed', reverted: 'unwound' }]);
  expect(stdout).toMatch(/Trying the operator fix[^]*is in service.*ledger/);
});
