/** Harm that only a rehearsal's ordinary days can show, and a complaint that comes after `apply`. */
import { mkdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { OPERATOR_ONLY, itemsOf } from '../vm/night.js';

const [BREAKS_JOB, UNDONE, HARMLESS] = [
  'file_permissions_var_log_syslog',
  'accounts_maximum_age_login_defs',
  'file_permissions_journalctl',
];
/** With one fix for each rule, each needs only one proof. */
const FIXES = {
  [BREAKS_JOB]: 'chmod 640 /var/log/syslog',
  [UNDONE]: "sed -i 's/^PASS_MAX_DAYS.*/PASS_MAX_DAYS 60/' /etc/login.defs",
  [HARMLESS]: 'chmod 740 /usr/bin/journalctl; dpkg-statoverride --add root root 740 /bin/journalctl',
};
/** The jobs name their files by relative paths, which no reader of scripts would follow. */
const SERVER = String.raw`
useradd -m -s /bin/sh counter
echo '7 3 * * * counter cd /var; wc -l log/syslog >$HOME/seen' >/etc/cron.d/count
echo '9 3 * * 0 root systemctl reboot; sleep 60' >/etc/cron.d/weekly-reboot
echo '5 3 * * * root bash -c "echo >/dev/tcp/10.0.2.100/9" 2>/var/tmp/reached; ! grep -q unreachable /var/tmp/reached' >/etc/cron.d/push
cp /etc/login.defs /root/template
printf '%s\n' '[Service]' Type=oneshot 'ExecStart=/bin/sh -c "cd /etc; cat /root/template >login.defs"' >/etc/systemd/system/conform.service
printf '%s\n' '[Timer]' OnCalendar=2099-01-01 '[Install]' WantedBy=timers.target >/etc/systemd/system/conform.timer
systemctl enable -q --now conform.timer
chmod 644 /var/log/syslog`;

let lab: Lab;
let set;
let items;
beforeAll(async () => {
  lab = await Lab.up('container');
  lab.selectRules([BREAKS_JOB, UNDONE, HARMLESS]);
  await lab.ssh(SERVER);
  mkdirSync(`${lab.folder}/fixes`);
  for (const [rule, fix] of Object.entries(FIXES)) lab.write(`fixes/${rule}.sh`, fix);
  const { stdout, stderr, code } = await lab.cli(['rehearse', ...OPERATOR_ONLY]);
  expect(code, stdout + stderr).toBe(2);
  lab.write('rehearse.log', stdout + stderr);
  set = JSON.parse(await lab.must(['changes', '--json']));
  await lab.cli(['apply', '--reboot']);
  items = await itemsOf(lab);
});
afterAll(() => lab?.close());

it('leaves out the fix that breaks a job, and names the job', () => {
  expect(items[BREAKS_JOB]).toMatchObject({
    state: 'WAITING_FOR_OPERATOR',
    reason: expect.stringMatching(/counter's cron job .* in \/etc\/cron.d\/count fails.*Permission denied/),
  });
});

it('does not call a rule fixed that a timer undoes, and names the timer', () => {
  expect(items[UNDONE]).toMatchObject({
    state: 'WAITING_FOR_OPERATOR',
    reason: expect.stringContaining('conform.service changes /etc/login.defs'),
  });
});

it('runs no job on the server, and lets none on the clone reach another host', async () => {
  expect(await lab.ssh('ls /home/counter /var/tmp')).not.toMatch(/seen|reached/);
  expect(set.summary.at(-1)).toMatch(/^Could not be tried: .*cron.d\/push.*may need the network/);
});

it('tells the board what a change does, what was tried, and that one job stops the clone', () => {
  expect(set.entries).toMatchObject([
    { name: HARMLESS, does: expect.stringMatching(/^It changes the mode or owner of .usr.bin.journalctl/) },
  ]);
  expect(set.summary.at(-2)).toMatch(/^Tried on the clone.*a restart of \d+ services.*\d+ jobs/);
  expect(set.summary.at(-1)).toContain('weekly-reboot, since it stops the clone');
});

it('alarms once at the scan after a new complaint, names the likely change, and lets noise pass', async () => {
  expect(items[HARMLESS].state).toBe('FIXED');
  await lab.ssh('logger -t shop "request failed: no such customer"');
  const scan = async () => JSON.parse((await lab.cli(['scan', '--json'])).stdout).complaints;
  expect(await scan()).toEqual([]);
  await lab.ssh(`su counter -c /usr/bin/journalctl 2>&1 | logger -t shipper`);
  const [alarm, ...others] = await scan();
  expect([alarm.reason, others]).toEqual([expect.stringMatching(`Permission denied.*the fix for ${HARMLESS}`), []]);
  await lab.must(['lift', alarm.key]);
  expect(await scan()).toEqual([]);
});
