import { expect, test } from 'vitest';
import { editedOnHost, placeLines } from '../../../../../skills/stig/reports/export/lines.js';

const set = (path, line, more = {}) => ({ step: 'set_line', path, line, ...more }) as const;

// The step, the file where it was proven, another host's file, and what that becomes.
test.each([
  [
    set('/etc/login.defs', 'PASS_MIN_DAYS 1'),
    'PASS_MIN_DAYS\t0',
    '#PASS_MIN_DAYS x\n PASS_MIN_DAYS 7\nPASS_MIN_DAYS_X 1',
    '#PASS_MIN_DAYS x\nPASS_MIN_DAYS 1\nPASS_MIN_DAYS_X 1',
  ],
  [set('/etc/ssh/sshd_config', 'X11Forwarding no'), 'X11Forwarding yes', 'x11forwarding yes', 'X11Forwarding no'],
  [
    set('/etc/ssh/sshd_config', 'X11Forwarding no'),
    '',
    'Match User a\n  X11Forwarding yes',
    'X11Forwarding no\nMatch User a\n  X11Forwarding yes',
  ],
  [set('/etc/profile.d/a.sh', 'TMOUT=900'), '', 'export TMOUT=5\ntmout=1', 'TMOUT=900\ntmout=1'],
  [
    set('/etc/security/limits.conf', '* hard maxlogins 10'),
    '',
    '*\thard maxlogins 99\n* hard core 0',
    '* hard maxlogins 10\n* hard core 0',
  ],
  [
    set('/etc/audit/rules.d/a.rules', '-w /etc/a -p wa'),
    '-D',
    '-D\n-w /etc/b -p wa\n-e 2',
    '-D\n-w /etc/b -p wa\n-w /etc/a -p wa\n-e 2',
  ],
  [set('/etc/sysctl.conf', 'a.b = 1'), '', 'axb = 0\na.b=0', 'axb = 0\na.b = 1'],
  [
    set('/etc/sudoers', 'Defaults timestamp_timeout=0'),
    '',
    'Defaults env_reset\nDefaults\ttimestamp_timeout=5',
    'Defaults env_reset\nDefaults timestamp_timeout=0',
  ],
  [set('/etc/a.conf', 'k = 1', { section: 'b' }), '[b]', '[b]\nx = 1\n[c]', '[b]\nk = 1\nx = 1\n[c]'],
  [
    set('/etc/chrony.conf', 'pool a maxpoll 16', { replace: 'pool a' }),
    'pool a\npool b',
    'pool b\npool a',
    'pool b\npool a maxpoll 16',
  ],
  [
    set('/etc/a.conf', 'host {{site.log_server}}', { replace: 'host x' }),
    'host x',
    'host y',
    'host {{site.log_server}}',
  ],
  [{ step: 'remove_line', path: '/etc/a', line: 'a (b)*' } as const, 'a (b)*', 'a\t(b)*\na b', 'a b'],
])('%j serves a host whose file differs', (step, proven, other, wanted) => {
  expect(editedOnHost(other, placeLines([step], proven).flat())).toBe(`${wanted}\n`);
});

test.each([
  ['a PAM stack', set('/etc/pam.d/common-auth', 'auth required pam_faildelay.so'), ''],
  ['a disk', set('/etc/fstab', '/dev/vda2 /tmp ext4 nodev 0 2'), ''],
  ['the kernel command line', set('/etc/default/grub', 'GRUB_CMDLINE_LINUX="audit=1"'), ''],
  ['a setting that stands twice', set('/etc/login.defs', 'UMASK 077'), 'UMASK 022\nUMASK 027\n'],
  ['a key that another section has', set('/etc/a.conf', 'k=1', { section: 'b' }), '[a]\nk=1\n[b]\nx=0\n'],
])('%s is not edited by pattern', (_, step, proven) => {
  expect(placeLines([step], proven)).toBeUndefined();
});
