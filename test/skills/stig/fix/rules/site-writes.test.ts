import { describe, expect, it } from 'vitest';
import { sha256, unjournalledNotes } from '../../../../../appliance/sdk.js';
import { editText } from '../../../../../skills/stig/fix/steps/edit.js';
import { fillStep } from '../../../../../skills/stig/subsystems/site.js';
import { SiteWrites } from '../../../../../skills/stig/fix/rules/site-writes.js';
import { filesOf, passed } from '../../subsystems/view.js';

const CHRONY = '/etc/chrony/chrony.conf';

/** Here a version's digest is its text. */
const images = { get: (digest) => Buffer.from(digest) };
const edit = (path: string, before: string, after: string) =>
  [{ path, before: { digest: before }, after: { digest: after } }] as never;
const open = (site, notes, more = {}) =>
  new SiteWrites({ site, images, log: { marks: () => [], since: () => [] }, notes, ...more });
const left = (writes: SiteWrites, site, path: string, text: string) =>
  writes.leftOver(site, [passed(path, '')] as never, filesOf({ [path]: text }));

/** One run writes `after`, and a later one has another site value. */
function changed(name: string, [earlier, now]: string[], path: string, before: string, after: string) {
  const notes = unjournalledNotes();
  open({ [name]: earlier }, notes).notice([], false, edit(path, before, after));
  const site = { [name]: now };
  return { notes, site, gaps: left(open(site, notes), site, path, after) };
}

describe('what a fix wrote for an earlier site value', () => {
  it.each([
    ['log_server', '/etc/rsyslog.conf', '*.* @@own\n', '*.* @@VALUE\n'],
    ['log_server', '/etc/rsyslog.d/a.conf', '', '*.* action(type="omfwd" target="VALUE" port="514")\n'],
    ['log_server', '/etc/audit/audisp-remote.conf', 'port = 60\n', 'remote_server = VALUE\n'],
    ['admin_email', '/etc/aliases', 'postmaster: root\n', 'root: VALUE\n'],
    ['boot_superuser', '/etc/grub.d/01_users', '', 'set superusers="VALUE"\npassword_pbkdf2 VALUE x\n'],
    ['sssd_domain', '/etc/sssd/sssd.conf', '[domain/old]\n', '[certmap/VALUE/stigwright]\nmatchrule = x\n'],
    ['certificate_match_rule', '/etc/sssd/sssd.conf', '[certmap/a/stigwright]\n', 'matchrule = VALUE\n'],
    ['audit_offload_command', '/etc/cron.weekly/audit-offload', '#!/bin/sh\nset -e\n', 'VALUE\n'],
  ])('is found and renewed: %s in %s', (name, path, own, ours) => {
    const [old, fresh] = ['old', 'fresh'].map((value) => own + ours.replaceAll('VALUE', value));
    const { gaps, site } = changed(name, ['old', 'fresh'], path, own, old);
    const steps = gaps.flatMap(({ cure }) => cure);
    expect(steps.reduce((text, step) => editText(text, fillStep(step, site) as never), old)).toBe(fresh);
  });

  it.each([
    ['time_server', CHRONY, 'server'],
    ['name_servers', '/etc/resolv.conf', 'nameserver'],
  ])("is told from the site's own servers, and from those still in %s", (name, path, word) => {
    const before = `${word} own\n${word} both\n`;
    const { gaps } = changed(
      name,
      ['old,kept,both', 'kept,fresh'],
      path,
      before,
      `${before}${word} old\n${word} kept\n`,
    );
    expect(gaps).toMatchObject([{ line: `${word} old`, text: expect.stringContaining(`add it to ${name}`) }]);
    expect(JSON.stringify(gaps[0].cure)).toMatch(/set -- .*old/);
  });

  it('is found though a later fix has edited its line, and on a clone', () => {
    const { notes, site } = changed('time_server', ['old', 'fresh'], CHRONY, '', 'server old maxpoll 10\n');
    expect(
      left(open(site, unjournalledNotes(), { targetNotes: notes }), site, CHRONY, 'server old maxpoll 16\n'),
    ).toHaveLength(1);
  });

  it('is found in the changes that an earlier release recorded', () => {
    const text = 'server own\nserver old\n';
    const log = { marks: () => ['first'], since: () => [{ files: edit(CHRONY, 'server own\n', text) }] };
    const site = { time_server: 'fresh' };
    expect(left(open(site, unjournalledNotes(), { log }), site, CHRONY, text)).toMatchObject([{ line: 'server old' }]);
  });

  it('is never quoted or stored where it is a password', () => {
    const hashes = ['grub.pbkdf2.sha512.1.AA.0DDBA11', 'grub.pbkdf2.sha512.1.BB.CC'];
    const { gaps, notes } = changed(
      'boot_password_hash',
      hashes,
      '/etc/grub.d/40_custom',
      '',
      `password_pbkdf2 root ${hashes[0]}\n`,
    );
    expect(gaps).toHaveLength(1);
    const said = JSON.stringify([gaps, ...notes.read('site writes')]);
    for (const clue of ['0DDBA11', sha256(`boot_password_hash\n${hashes[0]}`)]) expect(said).not.toContain(clue);
  });
});
