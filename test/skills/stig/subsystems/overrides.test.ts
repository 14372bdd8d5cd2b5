import { describe, expect, it } from 'vitest';
import { appended } from '../../../../skills/stig/subsystems/evidence.js';
import { settingsRead } from '../../../../skills/stig/subsystems/pam/probes.js';
import { managerSettings } from '../../../../skills/stig/subsystems/services/probe.js';
import { defaultsRead } from '../../../../skills/stig/subsystems/shell/probe.js';
import { effectiveSettings } from '../../../../skills/stig/subsystems/sshd/probe.js';
import { filesRead } from '../../../../skills/stig/subsystems/sudo/probe.js';
import { sourcesInUse } from '../../../../skills/stig/subsystems/time/probe.js';
import { DEMAND, passed, viewWith } from './view.js';

const textsOf = async (found) => (await found).gaps.map(({ text }) => text);

describe('a setting that the scanner passes is not in effect', () => {
  const SSHD = '/etc/ssh/sshd_config';
  const askSshd = (more, listener, unit = listener, defaults = '') => {
    const texts = {
      [SSHD]: 'X11Forwarding no\nInclude site/*\n',
      '/etc/ssh/site/more': more,
      '/etc/sysconfig/sshd': defaults,
    };
    const answers = {
      'systemctl show': `ExecStart={ argv[]=/usr/sbin/sshd -D ${unit} ; }\nEnvironmentFiles=/etc/sysconfig/sshd (ignore_errors=yes)`,
      pgrep: `7 sshd: /usr/sbin/sshd -D ${listener} [listener]`,
      '-o "$1"': ([line]) => line.toLowerCase(),
      'sshd -T': 'port 22\nx11forwarding no',
    };
    return effectiveSettings([passed(SSHD, 'X11Forwarding no')], viewWith({ texts, answers }), DEMAND);
  };
  const ofSshd = (more, listener) => textsOf(askSshd(more, listener));

  it.each([
    ['-o X11Forwarding=yes', '', false],
    ['$OPTIONS', `OPTIONS='-oX11Forwarding=yes'`, false],
    ['$OPTIONS', `# OPTIONS='-oX11Forwarding=yes'`, true],
    ['$OPTIONS', `OPTIONS="-o X11Forwarding=no"`, true],
  ])('until a reboot, only where sshd would not get its option again: %s, %s', async (unit, defaults, untilReboot) => {
    expect((await askSshd('', '-o X11Forwarding=yes', unit, defaults)).gaps).toMatchObject([{ untilReboot }]);
  });

  it("where an included Match block or an option of sshd's says otherwise", async () => {
    expect(await ofSshd('Match User kiosk\n X11Forwarding yes\n', '-oX11Forwarding=yes')).toEqual([
      'sshd has "X11Forwarding yes" under "Match User kiosk" in /etc/ssh/site/more',
      'sshd has "X11Forwarding yes" among the options that it was started with',
    ]);
    expect(await ofSshd('Match User kiosk\n X11Forwarding no\n PermitTTY no\n', '-o X11Forwarding=no')).toEqual([]);
  });

  it("where a vendor's drop-in overrides it for systemd", async () => {
    const path = '/etc/systemd/coredump.conf';
    const wouldFail = ({ files }) => !files[path].text.includes('none');
    const ofSystemd = (last) => {
      const answers = { 'cat-config': `# ${path}\nStorage=none\n# /usr/lib/x.conf\n${last}` };
      const view = viewWith({ texts: { [path]: 'Storage=none\n' }, answers });
      return textsOf(managerSettings([passed(path, 'Storage=none')], view, { wouldFail }));
    };
    expect(await ofSystemd('Storage=external')).toEqual([
      '"Storage=external" in /usr/lib/x.conf overrides "Storage=none"',
    ]);
    expect(await ofSystemd('#Storage=external')).toEqual([]);
  });

  it('where a PAM module is told to read another file', async () => {
    const [path, line] = ['/etc/security/limits.conf', '* hard maxlogins 10'];
    const ofPam = async (other) => {
      const stack = 'session required pam_limits.so conf=/etc/other\n';
      const texts = { [path]: line, '/etc/other': other, '/etc/pam.d/sshd': stack };
      return (await settingsRead([passed(path, line)], viewWith({ texts }), DEMAND)).gaps;
    };
    expect(await ofPam('')).toEqual([
      { text: expect.stringContaining('with conf=/etc/other'), cure: [appended('/etc/other', line)] },
    ]);
    expect(await ofPam(line)).toEqual([]);
  });

  it.each([
    ['makestep 1 1', [appended('/etc/site.conf', 'makestep 1 1')]],
    ['server a.example', []],
  ])('where chrony is told to read another file, for %s', async (line, cure) => {
    const path = '/etc/chrony.conf';
    const answers = { directives: '== directives\n/etc/site.conf makestep 10 3\n== sources\n== end' };
    const { gaps } = await sourcesInUse([passed(path, line)], viewWith({ texts: { [path]: line }, answers }), DEMAND);
    expect(gaps).toMatchObject([{ text: `chrony does not read ${path}`, cure }]);
  });

  it("where a shell that reads a program's defaults ends with another value", async () => {
    const path = '/etc/default/app';
    const wouldFail = ({ files }) => !/^QUIET=(no|0)$/.test(files[path].text);
    const ofShell = (whole) => {
      const answers = { setpriv: `== alone\n=no\n== whole\n${whole}\n== end` };
      const view = viewWith({ texts: { [path]: 'QUIET=no' }, answers });
      return textsOf(defaultsRead([passed(path, 'QUIET=no')], view, { wouldFail }));
    };
    expect(await ofShell('=yes')).toEqual([expect.stringContaining('ends with QUIET=yes')]);
    expect([await ofShell('=no'), await ofShell('=0')]).toEqual([[], []]);
    await expect(ofShell('')).rejects.toThrow('did not get through');
  });

  it('where sudo includes another default from elsewhere', async () => {
    const line = 'Defaults timestamp_timeout=0';
    const answers = { visudo: `/etc/sudoers:${line}\n/etc/site:Defaults timestamp_timeout=-1` };
    const view = viewWith({ texts: { '/etc/sudoers': line }, answers });
    expect((await filesRead([passed('/etc/sudoers', line)], view, DEMAND)).gaps).toMatchObject([
      { cure: [{ path: '/etc/site', replace: 'Defaults timestamp_timeout=-1', line }] },
    ]);
  });
});
