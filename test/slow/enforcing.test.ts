/** The rules whose rehearsal meets what only a whole server has: SELinux's denials, a directory and a share. */
import { expect, it, onTestFinished } from 'vitest';
import { Lab } from '../vm/lab.js';
import { itemsOf } from '../vm/night.js';

const RULES = [
  'package_audit_installed',
  'service_auditd_enabled',
  'auditd_name_format',
  'grub2_pti_argument',
  'package_aide_installed',
  'aide_scan_notification',
  'accounts_passwords_pam_faillock_dir',
  'account_password_selinux_faillock_dir',
  'sssd_certificate_verification',
  'sssd_offline_cred_expiration',
  'mount_option_nosuid_remote_filesystems',
];

it(
  'rehearses on the enforcing guest with no false alarm, and applies with no denial',
  async () => {
    const lab = await Lab.up('rhel-shaped', { disposable: false });
    onTestFinished(() => lab.close());
    lab.selectRules(RULES);
    const { stdout, stderr } = await lab.cli(['rehearse', '--no-model']);
    expect(stdout + stderr).not.toMatch(/complain|found harm|Took back|a key does not let it in/);
    await lab.cli(['apply', '--reboot', '--irreversible']);
    // A rule that passed from the start is not listed.
    const items = await itemsOf(lab);
    expect(Object.keys(items).filter((rule) => items[rule].state !== 'FIXED')).toEqual([]);
    expect(Object.keys(items)).toEqual(expect.arrayContaining(RULES.slice(-3)));
    expect(
      await lab.ssh("site-check </dev/null >&2 && { grep -a 'avc: *denied' /var/log/audit/audit.log || true; }"),
    ).toBe('');
  },
  2 * 3_600_000,
);
