import { expect, it } from 'vitest';
import { loadRecord } from '../../../../skills/stig/undo/record.js';
import { reverse } from '../../../../skills/stig/undo/reverse.js';
import { tracked } from './guest.js';

const GRUBENV = '/boot/grub2/grubenv';
const environment = (...lines) => `# GRUB Environment Block\n${lines.join('\n')}\n`.padEnd(1024, '#');

it("records a change to grubenv's kernel arguments, and not the marks of a boot", async () => {
  const { guest, perform } = tracked();
  guest.write(GRUBENV, environment('kernelopts=ro'));
  const [login, fix] = await perform(
    ['true', () => guest.write(GRUBENV, environment('kernelopts=ro', 'boot_success=1'))],
    ['grubby', () => guest.write(GRUBENV, environment('kernelopts=ro pti=on', 'boot_success=1'))],
  );
  expect([login.resources, fix.resources]).toEqual([[], [`file:${GRUBENV}`]]);
});

it('puts a file back with the SELinux label that it had', async () => {
  const { guest, perform, blobs, inventory, images } = tracked();
  guest.write('/etc/a', 'old', 'system_u:object_r:own_t:s0:c1,c2');
  const [{ undo }] = await perform([
    'echo >/etc/a',
    () => guest.write('/etc/a', 'new', 'unconfined_u:object_r:tmp_t:s0'),
  ]);
  expect(reverse([loadRecord(blobs, undo)], inventory, images)).toMatchObject([
    { verb: 'write', label: 'system_u:object_r:own_t:s0:c1,c2' },
  ]);
});
