import { expect, it, vi } from 'vitest';
import { loadRecord } from '../../../../skills/stig/undo/record.js';
import { bootTrial } from '../../../../skills/stig/undo/timer/boot-trial.js';
import { signal, tracked } from './guest.js';

const MENU = '/boot/grub/grub.cfg';
const menu = (args: string) =>
  `password_pbkdf2 boss grub.pbkdf2.sha512.10000.${'A7'.repeat(64)}.${'0F'.repeat(64)}\nlinux ${args}\n`;

/** One process changes a menu that holds a password, and a later one is about to reboot. */
async function laterProcess() {
  const { guest, blobs, perform } = tracked();
  guest.write(MENU, menu('ro'));
  const [{ undo }] = await perform(['update-grub', () => guest.write(MENU, menu('ro audit=1'))]);
  const timer = { beforeBoot: vi.fn().mockRejectedValue(new Error('armed')) };
  const parts = { ...tracked({ guest, blobs }), timer, log: { unbooted: () => [loadRecord(blobs, undo)] } };
  return { guest, timer, reboot: () => bootTrial(parts, 1, signal) };
}

it('gives the boot a fall-back, and the earlier menu', async () => {
  const { timer, reboot } = await laterProcess();
  await expect(reboot()).rejects.toThrow('armed');
  expect(timer.beforeBoot).toHaveBeenCalledWith(
    [expect.objectContaining({ payload: Buffer.from(menu('ro')) })],
    true,
    signal,
  );
});

it('does not reboot where the earlier menu is gone', async () => {
  const { guest, timer, reboot } = await laterProcess();
  for (const path of guest.files.keys()) if (path.startsWith('/var/lib/')) guest.files.delete(path);
  await expect(reboot()).rejects.toThrow(/not rebooted: the earlier version of \/boot\/grub\/grub.cfg is gone/);
  expect(timer.beforeBoot).not.toHaveBeenCalled();
});
