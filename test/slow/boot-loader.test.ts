/** With no hypervisor in the config. STIGWRIGHT_TEST_KIND=rhel-shaped runs it on the other guest. */
import { expect, it, onTestFinished } from 'vitest';
import { Lab } from '../vm/lab.js';
import { OPERATOR_ONLY, feed, hazard, night } from '../vm/night.js';

const MENU =
  'if on_rhel; then grubby --update-kernel=ALL --args="rootflags=nosuchoption"; else echo GRUB_CMDLINE_LINUX_DEFAULT+=\\" root=/dev/none rootdelay=1\\" >>/etc/default/grub && update-grub; fi';

it('a server heals when its kernel cannot boot with the new arguments', async () => {
  const lab = await Lab.up();
  onTestFinished(() => lab.close());
  const one = hazard('07');
  lab.selectRules([one.rule]);
  const server = lab.withoutHypervisor({ timer_seconds: 40, reboot_seconds: 420 });
  await feed(server, [{ ...one, script: `${one.script}\nhazard() { content_fix; ${MENU}; }` }], 'hazard');
  const items = await night(server, ...OPERATOR_ONLY, '--reboot');
  expect(items[one.rule]).toMatchObject({ blocker: 'restart', reason: expect.stringContaining('booted again') });
  expect(
    await lab.ssh('cat /etc/default/grub /boot/grub*/grub.cfg /boot/grub*/grubenv /boot/loader/entries/* 2>&1 || true'),
  ).not.toMatch(/dev.none|nosuchoption|stigwright|rd.shell/);
});
