/** A server whose root is encrypted, whose operator is confined, and whose SELinux policy the site adds to. */
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { itemsOf, night } from '../vm/night.js';

const [AT_BOOT, LABEL] = ['grub2_pti_argument', 'account_password_selinux_faillock_dir'];
const BOOT_ID = 'cat /proc/sys/kernel/random/boot_id';
let lab: Lab;

beforeAll(async () => {
  lab = await Lab.up('rhel-luks', { disposable: false });
  lab.selectRules([AT_BOOT]);
});
afterAll(() => lab?.close());

it('is refused a rehearsal before anything is copied, as doctor foretells', async () => {
  const { code, stdout, stderr } = await lab.cli(['rehearse', '--no-model']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('/dev/vda3 needs a passphrase')]);
  expect(stdout + stderr).not.toContain('Copying');
  expect((await lab.cli(['doctor'])).stdout).toContain('/dev/vda3 needs a passphrase');
});

it('is refused where sudo leaves root confined', async () => {
  lab.editConfig(({ stig }) => (stig.ssh.sudo_role = 'staff_r'));
  const { stdout } = await lab.cli(['doctor']);
  lab.editConfig(({ stig }) => delete stig.ssh.sudo_role);
  expect(stdout).toContain('SELinux confines it to staff_u:staff_r:staff_t');
});

// This guest's boot entry has no label, which must not be held against the fix that edits it.
it("is not rebooted, and its rule is proven after the site's own reboot", async () => {
  const before = await lab.ssh(BOOT_ID);
  expect((await night(lab, '--no-model', '--reboot'))[AT_BOOT].state).toBe('AWAITING_PROOF');
  expect(await lab.ssh(BOOT_ID)).toBe(before);
  expect((await lab.cli(['status'])).stdout).toContain('needs a passphrase');
  await lab.must(['lab', 'down']);
  await lab.must(['lab', 'up']);
  await lab.cli(['scan']);
  expect((await itemsOf(lab))[AT_BOOT].state).toBe('FIXED');
});

it('has a label that a fix added to the policy taken out again', async () => {
  await lab.ssh("echo 'dir = /var/log/failures' >>/etc/security/faillock.conf");
  lab.selectRules([LABEL]);
  const added = 'cat /etc/selinux/targeted/contexts/files/file_contexts.local || true';
  await night(lab, '--no-model', '--irreversible');
  expect(await lab.ssh(added)).toContain('/var/log/failures');
  await lab.must(['undo', LABEL]);
  expect(await lab.ssh(`${added}; matchpathcon /var/log/failures`)).not.toContain('faillog_t');
});
