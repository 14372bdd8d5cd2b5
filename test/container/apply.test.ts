/** `rehearse` and `apply` on a server in service. test/slow/in-service.test.ts does the whole profile on a VM. */
import { expect, it, onTestFinished } from 'vitest';
import { hardenInService } from '../vm/in-service-suite.js';
import { Lab } from '../vm/lab.js';
import { byHand, feed, hazard } from '../vm/night.js';

const RULES = [
  'sshd_disable_x11_forwarding',
  'sysctl_net_ipv4_tcp_syncookies',
  'vlock_installed',
  // Its package edits PAM as it is installed.
  'package_pam_pwquality_installed',
  // The first makes a file that the second edits.
  'accounts_passwords_pam_faillock_audit',
  'accounts_passwords_pam_faillock_deny',
];

it("applies what it rehearsed and never the fix that did harm, and loses no row and nobody's work", async () => {
  const lab = await Lab.up('container');
  onTestFinished(() => lab.close());
  const harmful = hazard('17');
  const rules = [...RULES, harmful.rule];
  lab.selectRules(rules);
  await feed(lab, [harmful], 'hazard');

  const { set, items } = await hardenInService(lab, [harmful.rule]);
  expect(rules.filter((rule) => items[rule].state !== 'FIXED')).toEqual([]);
  expect(await byHand(lab, rules)).toEqual(Object.fromEntries(rules.map((rule) => [rule, 'pass'])));
  expect(set.entries.find(({ name }) => name === RULES[0])).toMatchObject({
    reboot: false,
    restarts: [expect.stringContaining('ssh')],
  });
});
