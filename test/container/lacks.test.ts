/** Rules for what a container cannot have. */
import { expect, it, onTestFinished } from 'vitest';
import { Lab } from '../vm/lab.js';
import { FREELY, night } from '../vm/night.js';

const LACKS = {
  service_auditd_enabled: 'auditing',
  audit_rules_sudoers: 'auditing',
  audit_rules_dac_modification_fchmod: 'auditing',
  auditd_data_disk_full_action: 'auditing',
  grub2_audit_argument: 'boot loader|auditing',
  grub2_password: 'boot loader',
  sysctl_kernel_dmesg_restrict: 'kernel settings',
  'kernel_module_usb-storage_disabled': 'kernel modules',
};
/** A network has settings of its own, and a file has a mode whether or not anything reads it. */
const POSSIBLE = ['sysctl_net_ipv4_tcp_syncookies', 'file_permissions_etc_audit_auditd'];

it('each waits with that reason, and none is attempted or inconclusive', async () => {
  const lab = await Lab.up('container');
  onTestFinished(() => lab.close());
  await lab.ssh('apt-get install -y auditd && chmod 666 /etc/audit/auditd.conf');
  // XCCDF drops the daemon's rule unless its package's is selected too.
  lab.selectRules([...Object.keys(LACKS), ...POSSIBLE, 'package_audit_installed']);
  const items = await night(lab, '--no-model', ...FREELY);

  for (const [rule, what] of Object.entries(LACKS))
    expect.soft(items[rule], rule).toMatchObject({
      state: 'WAITING_FOR_OPERATOR',
      reason: expect.stringMatching(`cannot have .*(?:${what})`),
      verdict: 'fail',
      attempts: 0,
    });
  for (const rule of POSSIBLE) expect(items[rule].state, items[rule].reason).toBe('FIXED');
});
