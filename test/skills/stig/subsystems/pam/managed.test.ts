import { expect, it } from 'vitest';
import { editText, throughTools } from '../../../../../skills/stig/fix/steps/edit.js';
import { managedFiles } from '../../../../../skills/stig/subsystems/pam/managed.js';

const path = '/etc/pam.d/common-auth';
const STACK = `# here are the per-package modules (the "Primary" block)
auth\t[success=1 default=ignore]\tpam_unix.so nullok
# here's the fallback if no module succeeds
auth\trequisite\tpam_deny.so
auth\trequired\tpam_permit.so
# and here are more per-package modules (the "Additional" block)
auth\toptional\tpam_cap.so
# end of pam-auth-update config
`;
const textsWith = (stack) =>
  new Map([
    [path, stack],
    [
      '/var/lib/pam/auth',
      'Module: unix\n[success=end default=ignore]\tpam_unix.so nullok\nModule: cap\noptional\tpam_cap.so\n',
    ],
    ['/usr/share/pam-configs/unix', 'Priority: 256\nAuth:\n\t[success=end default=ignore]\tpam_unix.so nullok\n'],
  ]);
const set = (line) => ({ step: 'set_line', path, line }) as const;

it.each([
  'auth required pam_faildelay.so delay=1',
  'auth optional pam_echo.so',
  'auth [success=1 default=ignore] pam_unix.so audit',
])('leaves pam-auth-update in charge after setting "%s"', (line) => {
  expect(throughTools([set(line)], textsWith(STACK))).toEqual([set(line)]);
  expect(managedFiles(textsWith(editText(STACK, set(line))))).toEqual([path]);
});

it('adds a line inside a block through a profile, since writing it would take the file from pam-auth-update', () => {
  const step = set('auth [success=2 default=ignore] pam_u2f.so');
  expect(managedFiles(textsWith(editText(STACK, step)))).toEqual([]);
  expect(throughTools([step], textsWith(STACK))).toMatchObject([
    {
      content: expect.stringContaining(
        'Priority: 257\nAuth-Type: Primary\nAuth:\n\t[success=end default=ignore] pam_u2f.so\n',
      ),
    },
    { script: 'pam-auth-update --enable stigwright-auth-u2f' },
  ]);
});

it('puts a line that pam-auth-update would drop into its second block', () => {
  const [profile] = throughTools([set('auth sufficient pam_faillock.so authsucc')], textsWith(STACK));
  expect(profile.content).toContain('Auth-Type: Additional');
});

it("changes a line's control in the profile that it came from", () => {
  expect(throughTools([set('auth sufficient pam_unix.so')], textsWith(STACK))).toMatchObject([
    { path: '/usr/share/pam-configs/unix', line: 'sufficient pam_unix.so nullok' },
    { script: 'pam-auth-update' },
  ]);
});
