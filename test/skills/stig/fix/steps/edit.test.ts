import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { editText } from '../../../../../skills/stig/fix/steps/edit.js';
import { sysctlEdits } from '../../../../../skills/stig/subsystems/sysctl/edit.js';

const SSHD = '/etc/ssh/sshd_config';
const AUTH = '/etc/pam.d/common-auth';
const lines = (text) => (text === undefined ? undefined : `${text.replaceAll(' | ', '\n')}\n`);
const DEBIAN_AUTH =
  'auth [success=1 default=ignore] pam_unix.so | auth requisite pam_deny.so | auth required pam_permit.so';

// Behaviour, path, text before, line to set, text after, further fields. " | " separates lines.
// prettier-ignore
const SETTING = [
  ['creates a missing file', '/etc/a.conf', undefined, 'a = 1', 'a = 1'],
  ['replaces the line with the same key', '/etc/login.defs', 'UMASK\t022 | UMASKED 1', 'UMASK 077', 'UMASK 077 | UMASKED 1'],
  ['leaves a comment alone', '/etc/security/x.conf', '# deny = 5', 'deny=3', '# deny = 5 | deny=3'],
  ['drops a later line that would override it', '/etc/default/x', 'A=1 | B=2 | A=3', 'A=4', 'A=4 | B=2'],
  ['adds to a keyword that the file repeats', '/etc/x.conf', 'peer a | peer b', 'peer c', 'peer a | peer b | peer c'],
  ['reads sshd keywords in any case and with =', SSHD, 'x11forwarding=yes', 'X11Forwarding no', 'X11Forwarding no'],
  ['goes before a Match block', SSHD, 'Port 22 | Match User a |   Banner none', 'Banner /b', 'Port 22 | Banner /b | Match User a |   Banner none'],
  ['keeps other host keys', SSHD, 'HostKey /a', 'HostKey /b', 'HostKey /a | HostKey /b'],
  ['keeps the other users who may log in', SSHD, 'AllowUsers a', 'AllowUsers b', 'AllowUsers a | AllowUsers b'],
  ['keeps other access rules', '/etc/security/access.conf', '- : a : ALL', '- : b : ALL', '- : a : ALL | - : b : ALL'],
  ['adds an audit rule before the lock', '/etc/audit/rules.d/a.rules', '-w /a | -e 2', '-w /b', '-w /a | -w /b | -e 2'],
  ['replaces an audit control', '/etc/audit/rules.d/a.rules', '-b 320 | -w /a', '-b 8192', '-b 8192 | -w /a'],
  ['keeps the lines of other modules', '/etc/modprobe.d/a.conf', 'install a /bin/true', 'install b /bin/false', 'install a /bin/true | install b /bin/false'],
  ['finds a mount by its mount point', '/etc/fstab', 'a / xfs ro 0 0 | b /tmp xfs rw 0 0', 'b /tmp xfs nodev 0 0', 'a / xfs ro 0 0 | b /tmp xfs nodev 0 0'],
  ['sees an assignment behind declare', '/etc/profile.d/a.sh', 'TMOUT=1 | export X', 'declare -xr TMOUT=9', 'declare -xr TMOUT=9 | export X'],
  ['keeps the other cron jobs', '/etc/crontab', '5 4 * * * root a', '5 4 * * * root b', '5 4 * * * root a | 5 4 * * * root b'],
  ['stays inside its INI section', '/etc/x.ini', '[a] | k=1 | [b] | k=1', 'k=2', '[a] | k=1 | [b] | k=2', { section: 'b' }],
  ['ends the section that lacks the key', '/etc/x.ini', '[a] | j=1 | [b] | k=1', 'k=2', '[a] | j=1 | k=2 | [b] | k=1', { section: 'a' }],
  ['adds a missing section', '/etc/x.ini', '[a] | k=1', 'k=2', '[a] | k=1 |  | [b] | k=2', { section: 'b' }],
  ['deletes nothing from other blocks', '/etc/x.conf', 'a { | k = 1; | } | b { | k = 1; | }', 'k = 2;', 'a { | k = 2; | } | b { | k = 1; | }'],
  ['replaces a named line wherever it stands', '/etc/x.conf', 'a { |   k = 1; | } | k = 1;', 'k = 2;', 'a { |   k = 2; | } | k = 2;', { replace: 'k = 1;' }],
  ['puts a PAM precondition first', AUTH, DEBIAN_AUTH, 'auth required pam_a.so', `auth required pam_a.so | ${DEBIAN_AUTH}`],
  ['lengthens a jump over a new line', AUTH, DEBIAN_AUTH, 'auth [default=die] pam_faillock.so authfail',
    'auth [success=2 default=ignore] pam_unix.so | auth [default=die] pam_faillock.so authfail | auth requisite pam_deny.so | auth required pam_permit.so'],
  ['lands another way in where pam_unix lands', AUTH, DEBIAN_AUTH, 'auth [success=7 default=ignore] pam_b.so', `auth [success=2 default=ignore] pam_b.so | ${DEBIAN_AUTH}`],
  ['keeps the jump of a line that it replaces', AUTH, DEBIAN_AUTH, 'auth [success=5 default=ignore] pam_unix.so x', DEBIAN_AUTH.replace('unix.so', 'unix.so x')],
  ['keeps the PAM arguments that it does not speak of', AUTH, 'password required pam_unix.so obscure md5 rounds=1', 'password required pam_unix.so sha512 rounds=9', 'password required pam_unix.so sha512 rounds=9 obscure'],
  ['adds a session line last', AUTH, 'session required pam_unix.so | auth required pam_a.so', 'session required pam_b.so', 'session required pam_unix.so | session required pam_b.so | auth required pam_a.so'],
];

describe('set_line', () => {
  it.each(SETTING)('%s', (_, path, before, line, after, more = {}) => {
    const step = { step: 'set_line', path, line, ...more };
    expect(editText(lines(before), step)).toBe(lines(after));
    expect(editText(lines(after), step)).toBe(lines(after));
  });

  it.each([
    ['CRLF', 'a=1\r\nb=1\r\n', 'a=2\r\nb=1\r\n'],
    ['a byte order mark', '\uFEFFa=1\n', '\uFEFFa=2\n'],
    ['no final line break', 'b=1', 'b=1\na=2\n'],
    ['an empty file', '', 'a=2\n'],
  ])('copes with %s', (_, before, after) => {
    expect(editText(before, { step: 'set_line', path: '/etc/x', line: 'a=2' })).toBe(after);
  });

  it('never changes a line with another key', () => {
    const setting = fc.tuple(fc.constantFrom('a', 'ab', 'b'), fc.nat(9)).map(([key, value]) => `${key}=${value}`);
    const others = (all) => all.filter((line) => line && !line.startsWith('a='));
    const property = fc.property(fc.array(setting), (before) => {
      const after = editText(before.join('\n'), { step: 'set_line', path: '/etc/x', line: 'a=x' }).split('\n');
      expect(others(after)).toEqual(others(before));
      expect(after.filter((line) => line.startsWith('a='))).toEqual(['a=x']);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('remove_line', () => {
  it('removes every copy, whatever its spacing', () => {
    expect(editText('a  1\nb 1\n\ta 1\n', { step: 'remove_line', path: '/etc/x', line: 'a 1' })).toBe('b 1\n');
  });

  it('does not create a file', () => {
    expect(editText(undefined, { step: 'remove_line', path: '/etc/x', line: 'a' })).toBeUndefined();
  });

  it('shortens a PAM jump over the line', () => {
    const before = lines(DEBIAN_AUTH.replace('=1', '=2').replace(' | ', ' | auth optional pam_a.so | '));
    expect(editText(before, { step: 'remove_line', path: AUTH, line: 'auth optional pam_a.so' })).toBe(
      lines(DEBIAN_AUTH),
    );
  });
});

it('corrects each file that would set a kernel parameter back', () => {
  const texts = new Map([
    ['/etc/ufw/sysctl.conf', 'net/a/b=0\n'],
    ['/etc/sysctl.conf', '#net.a.b=0\nnet.a.bc=0\n'],
  ]);
  expect(
    sysctlEdits({ step: 'sysctl', key: 'net.a.b', value: '1' }, texts).map(({ path, line }) => [path, line]),
  ).toEqual([
    ['/etc/ufw/sysctl.conf', 'net/a/b=1'],
    ['/etc/sysctl.d/zz-stigwright.conf', 'net.a.b = 1'],
  ]);
});
