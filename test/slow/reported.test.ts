/** `run`, which has no clone, on one server with the quirks of bench/servers/first that need no kernel, and a few more. */
import { mkdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { packagePath } from '../../appliance/support/assets.js';
import { caseIn, check, prepare } from '../../bench/servers/play.js';
import { Lab } from '../vm/lab.js';
import { FREELY, night, story } from '../vm/night.js';

/** With the words by which a rule that waits must name the conflict. The others are mended. */
const CASES = Object.entries({
  'ssh-peer': /10\.78\.4\.2, which logs in as puller, can no longer agree/,
  'passive-ftp': undefined,
  'unrotated-log': undefined,
  'upgrade-undoes': undefined,
  'tmout-other-shell': undefined,
  'directory-admin': /duty, of the group netops/,
  'umask-upload': /publisher puts in \/srv\/site.*nginx/,
  'tmux-logins': /watch .* has 12 sessions/,
}).map(([name, conflict]) => ({ ...caseIn(packagePath(`bench/servers/first/${name}`)), conflict }));
const MISTYPED = 'accounts_maximum_age_login_defs';

let lab: Lab;
let items;
async function cli(args, input) {
  const { code, stdout, stderr } = await lab.cli(args, input);
  expect(code, stderr).toBe(0);
  return stdout;
}

beforeAll(async () => {
  lab = await Lab.up('container');
  lab.selectRules([...CASES.flatMap(({ rules }) => rules), MISTYPED]);
  await lab.install(...new Set(CASES.flatMap(({ packages }) => packages)));
  for (const one of CASES) await prepare(cli, { ...one, packages: [] }, lab.folder);
  await lab.ssh(
    'systemctl start vault-pull; sed -i s/2min/15/ /etc/systemd/system/vault-pull.timer; systemctl daemon-reload',
  );
  mkdirSync(`${lab.folder}/fixes`);
  lab.write(
    `fixes/${MISTYPED}.sh`,
    "sed -i 's/^PASS_MAX_DAYS.*/PASS_MAX_DAYS 60/' /etc/login.defs\necho 'sendfiel on;' >/etc/nginx/conf.d/site.conf\n",
  );
  // So many failures in one run would rightly close the gates.
  lab.editConfig((config) => (config.limits = { gate_samples: 1000 }));
  items = await night(lab, '--no-model', ...FREELY);
});
afterAll(() => lab?.close());

it('takes back a fix after which a service could not start again', async () => {
  const [first] = (await story(lab, MISTYPED)).attempts;
  expect([first.origin, first.outcome, items[MISTYPED].state]).toEqual(['operator', 'failed', 'FIXED']);
  expect(JSON.stringify(first)).toContain('nginx.service does not take /etc/nginx/conf.d/site.conf');
});

it.each(CASES)('$name is mended, or waits and names the conflict', async ({ conflict, ...one }) => {
  const expected = conflict
    ? { state: 'WAITING_FOR_OPERATOR', reason: expect.stringMatching(conflict) }
    : { state: 'FIXED' };
  for (const rule of one.rules) expect(items[rule], items[rule].reason).toMatchObject(expected);
  expect(await check(cli, one)).toMatch(conflict ? /^hollow/ : /^holds/);
});
