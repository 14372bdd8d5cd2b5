import { afterAll, beforeAll, expect, test } from 'vitest';
import { applySteps } from '../../skills/stig/fix/steps/apply.js';
import { inspect } from '../../skills/stig/fix/brief/inspect.js';
import { SshGuest, sshConfig } from '../../skills/stig/host/ssh/index.js';
import { Lab } from '../vm/lab.js';

const signal = new AbortController().signal;
let lab;
let guest;

const output = async (script) => (await guest.run({ script, seconds: 120 }, signal)).stdout.toString().trim();
const apply = (...steps) => applySteps(steps, { guest, site: {}, seconds: 600 }, signal);

beforeAll(async () => {
  lab = await Lab.light();
  guest = new SshGuest(sshConfig.parse(lab.config.stig.ssh), lab.folder);
});

afterAll(async () => {
  guest?.disconnect();
  await lab?.close();
});

test('an edit follows a link, and keeps mode and owner', async () => {
  await output('cd /etc; echo a=1 >plan-real; chown nobody plan-real; chmod 604 plan-real; ln -s plan-real plan-link');
  expect(await apply({ step: 'set_line', path: '/etc/plan-link', line: 'a=$(two) "é"' })).toMatchObject({ code: 0 });
  expect(await output('cd /etc; readlink plan-link; stat -c "%a %U" plan-real; cat plan-real')).toBe(
    'plan-real\n604 nobody\na=$(two) "é"',
  );
});

test('a new file gets its folder, its mode and its group', async () => {
  const path = '/etc/plan.d/new file';
  const outcome = await apply(
    { step: 'write_file', path, content: 'text', mode: '0666' },
    { step: 'permissions', paths: [path], mode: 'g-w,o-rwx', group: 'adm' },
  );
  expect(outcome).toMatchObject({ code: 0 });
  expect(await inspect(guest, { look: 'folder', at: '/etc/plan.d' }, {}, signal)).toContain(`640 root adm f ${path}`);
});

test('a binary is not edited', async () => {
  const { output } = await apply({ step: 'set_line', path: '/usr/bin/true', line: 'a' });
  expect(output).toContain('not a text file');
});

test('a kernel parameter is set at once and for the next boot', async () => {
  expect(await apply({ step: 'sysctl', key: 'net.ipv4.tcp_fin_timeout', value: '77' })).toMatchObject({ code: 0 });
  expect(await output('sysctl -n net.ipv4.tcp_fin_timeout; grep -rh fin_timeout /etc/sysctl.d')).toBe(
    '77\nnet.ipv4.tcp_fin_timeout = 77',
  );
});

test('a mask stops a unit whose own file lies in its place, and keeps that file', async () => {
  await output(String.raw`printf '[Service]\nExecStart=/bin/sleep 1d\n' >/etc/systemd/system/old.service
    systemctl daemon-reload; systemctl start old`);
  const mask = { step: 'service', name: 'old', state: 'masked' };
  expect(await apply(mask, mask)).toMatchObject({ code: 0 });
  const look = 'systemctl is-enabled old; systemctl is-active old; grep -h Exec /etc/systemd/system/old.service.*';
  expect(await output(look)).toBe('masked\ninactive\nExecStart=/bin/sleep 1d');
});

test('a shell step has no input to wait for, and stops at its first failure', async () => {
  const outcome = await apply({ step: 'shell', script: 'read -r a || echo "no"" input"\n(exit 7)\necho "went"" on"' });
  expect(outcome).toMatchObject({ code: 7, output: expect.stringContaining('no input') });
  expect(outcome.output).not.toContain('went on');
});

test('a file that its own parser rejects is not written', async () => {
  const before = await output('cat /etc/ssh/sshd_config; ls -A /etc/ssh /etc/sudoers.d');
  const outcomes = [
    await apply({ step: 'set_line', path: '/etc/ssh/sshd_config', line: 'X11Forwarding perhaps' }),
    await apply({ step: 'set_line', path: '/etc/sudoers.d/new', line: 'Defaults no such (thing' }),
  ];
  const rejected = { code: 1, stepsBegun: 1, output: expect.stringContaining('its own parser rejects') };
  expect(outcomes).toEqual([rejected, rejected]);
  expect(await output('cat /etc/ssh/sshd_config; ls -A /etc/ssh /etc/sudoers.d')).toBe(before);
});

test('a script stays valid, though it lies among files of another format', async () => {
  const [path, line] = ['/etc/security/plan-hook', 'mask=$(cat /etc/mask)'];
  const content = `#!/bin/sh\nif true; then\n${line}\nfi\n`;
  await guest.run({ script: `cat >${path}`, input: content, seconds: 120 }, signal);
  const outcome = await apply({ step: 'set_line', path, replace: line, line: 'mask=$(cat' });
  expect(outcome).toMatchObject({ code: 1, output: expect.stringContaining('its own parser rejects') });
  expect(await output(`cat ${path}`)).toBe(content.trim());
});

test('a umask set in both branches of a profile leaves a login that works', async () => {
  await output(
    String.raw`printf 'if [ "$UID" = 0 ]; then\n umask 002\nelse\n umask 022\nfi\n' >/etc/profile.d/mask.sh`,
  );
  expect(await apply({ step: 'set_line', path: '/etc/profile.d/mask.sh', line: 'umask 077' })).toMatchObject({
    code: 0,
  });
  expect(await output('bash -lc umask 2>&1')).toBe('0077');
});

test('lock-out added after a sufficient pam_unix takes the right password, and no other', async () => {
  const path = '/etc/pam.d/su';
  const set = (line) => ({ step: 'set_line', path, line });
  const su = (password) =>
    output(`setpriv --reuid=65534 --regid=65534 --clear-groups su clerk -c 'echo in' <<<${password} 2>/dev/null`);
  await output(String.raw`useradd clerk; chpasswd -c SHA512 <<<clerk:right
    printf 'auth sufficient pam_unix.so\nauth required pam_deny.so\n@include common-account\n' >${path}`);
  const [success, failure] = [
    set('auth sufficient pam_faillock.so authsucc'),
    set('auth [default=die] pam_faillock.so authfail'),
  ];

  expect(await apply(success)).toMatchObject({ code: 1, output: expect.stringContaining('accept a wrong password') });
  expect(await apply(set('auth required pam_faillock.so preauth'), success, failure)).toMatchObject({ code: 0 });
  expect([await su('wrong'), await su('right')]).toEqual(['', 'in']);
});
