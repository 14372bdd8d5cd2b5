import { describe, expect, it } from 'vitest';
import { probeEffect } from '../../../../../skills/stig/subsystems/effect.js';
import { DEMAND, passed, viewWith } from '../view.js';

const PLUGIN = '/etc/audit/plugins.d/au-remote.conf';
const REMOTE = '/etc/audit/audisp-remote.conf';
const WHOLE = { [PLUGIN]: 'active = yes\npath = /sbin/audisp-remote\n', [REMOTE]: 'remote_server = logs\nport = 60\n' };

async function gapsOf(texts, answers = {}, [path, line] = [REMOTE, 'remote_server = logs']) {
  const view = viewWith({ texts, answers: { 'auditctl -s': 'pid 7', '-x $1': 'yes', pgrep: 'running', ...answers } });
  return (await probeEffect([passed(path, line)] as never, view, DEMAND)).gaps;
}
const curesOf = async (...given: Parameters<typeof gapsOf>) =>
  (await gapsOf(...given))
    .flatMap(({ cure = [] }) => cure)
    .map((step) => ('line' in step ? step.line : 'name' in step && step.name));

describe("a setting of one of auditd's plug-ins", () => {
  it('holds while the plug-in runs', async () => expect(await gapsOf(WHOLE)).toEqual([]));

  it("is hollow in the files that the content's fix makes up, and the cure completes them", async () => {
    const cures = await curesOf({ [PLUGIN]: 'active = yes\n', [REMOTE]: 'remote_server = logs\n' }, { '-x $1': 'no' });
    expect(cures).toEqual(expect.arrayContaining(['audispd-plugins', 'path = /sbin/audisp-remote', 'port = 60']));
  });

  it('is hollow while the plug-in is off, which is switched on only if it has a server', async () => {
    const off = { ...WHOLE, [PLUGIN]: WHOLE[PLUGIN].replace('yes', 'no') };
    expect(await curesOf(off)).toEqual(['active = yes']);
    const lost = { ...off, [REMOTE]: 'disk_full_action = halt\n' };
    expect(await gapsOf(lost, {}, [REMOTE, 'disk_full_action = halt'])).toHaveLength(2);
    expect(await curesOf(lost, {}, [REMOTE, 'disk_full_action = halt'])).toEqual([]);
  });

  it('waits for the reboot, and fails after it, where the plug-in does not run', async () => {
    expect(await gapsOf(WHOLE, { pgrep: 'absent' })).toMatchObject([{ untilReboot: true }]);
  });

  it('needs the program of any other plug-in too', async () => {
    const path = '/etc/audit/plugins.d/syslog.conf';
    expect(await curesOf({ [path]: 'active = yes\n' }, {}, [path, 'active = yes'])).toContain(
      'path = /sbin/audisp-syslog',
    );
  });
});

it('a line that forwards logs is hollow while rsyslog does not run', async () => {
  const forward: [string, string] = ['/etc/rsyslog.conf', '*.* @@logs'];
  expect(await curesOf(Object.fromEntries([forward]), { pgrep: 'absent' }, forward)).toEqual(['rsyslog', 'rsyslog']);
});
