import { expect, it } from 'vitest';
import { signal, tracked } from './guest.js';

const LINK = '/etc/ssh/sshd_config';

it.each(['/etc/site/sshd_config', '/opt/site/sshd_config', '/data/site/sshd_config'])(
  'reads a config through its link to %s, and records an edit under both names',
  async (target) => {
    const { guest, inventory, perform } = tracked();
    guest.write(target, 'X11Forwarding yes\n');
    guest.link(LINK, target);
    const [applied] = await perform([`echo >>${LINK}`, () => guest.write(target, 'X11Forwarding no\n')]);
    expect([inventory.text(LINK), inventory.file(LINK).type]).toEqual(['X11Forwarding no\n', 'l']);
    expect(applied.resources).toEqual([`file:${target}`, `file:${LINK}`]);
    expect(applied.effects).toMatchObject([{ diff: expect.stringContaining('-X11Forwarding yes') }]);
  },
);

it('lists and reads the drop-ins of a linked folder', async () => {
  const { guest, inventory } = tracked();
  guest.folder('/opt/site/ssh');
  guest.write('/opt/site/ssh/a.conf', 'a\n');
  guest.link(`${LINK}.d`, '/opt/site/ssh');
  await inventory.refresh('configuration', signal);
  expect(inventory.paths(/^\/etc\/.*\.conf$/)).toEqual([`${LINK}.d/a.conf`]);
  expect(inventory.text(`${LINK}.d/a.conf`)).toBe('a\n');
});

it('takes a target neither for new when a link to it comes, nor for removed when the link goes', async () => {
  const { guest, perform } = tracked();
  guest.write('/opt/site/a', 'a\n');
  const [linked, cut] = await perform(
    ['ln -s /opt/site/a /etc/a', () => guest.link('/etc/a', '/opt/site/a')],
    ['sed -i s/a/b/ /etc/a', () => guest.write('/etc/a', 'b\n')],
  );
  expect([linked.resources, cut.resources]).toEqual([['file:/etc/a'], ['file:/etc/a']]);
});

it.each([
  ['/etc/app/log', '/var/log/app.log'],
  ['/home/user/.bashrc', '/data/orders'],
])('does not keep what %s links to, %s, since an undo would rewind it', async (link, target) => {
  const { guest, perform } = tracked();
  guest.write(target, 'one\n');
  guest.link(link, target);
  const [applied] = await perform(['true', () => guest.write(target, 'two\n')]);
  expect(applied.effects).toEqual([]);
});
