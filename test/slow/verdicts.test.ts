/** Rules that the scanner passes, or passes over, and that a real guest or DISA's manual does not. */
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { night } from '../vm/night.js';
import { manualWith } from '../skills/stig/reports/manual/written.js';

const REMOTE = 'auditd_audispd_configure_remote_server';
const CIPHERS = 'sshd_use_approved_ciphers_ordered_stig';
const MAXPOLL = 'chronyd_or_ntpd_set_maxpoll';
const LIST = 'aes256-ctr,aes256-gcm@openssh.com,aes128-ctr';
const MANUAL = manualWith({
  'UBTU-22-251020': '$ sudo ufw status\nStatus: active\nIf it gives any type of error, this is a finding.',
  'UBTU-22-271010': 'Note: If no graphical user interface is installed, this requirement is not applicable.',
  'UBTU-22-252015':
    '$ grep makestep /etc/chrony/*\nmakestep 1 -1\nIf "makestep" is not set to "1 -1", this is a finding.',
  'UBTU-22-255050': `$ sshd -T\nCiphers ${LIST}\nIf "Ciphers" does not contain only "${LIST}", this is a finding.`,
  'UBTU-22-653020': 'Ask where the audit records go.',
});
const HOUR = 3_600_000;

let lab: Lab;
let items;
const standing = async (rule: string) => JSON.parse(await lab.must(['explain', rule, '--json'])).rules[0];
const servers = async () => (await lab.ssh('chronyc -c -N sources -a')).match(/127\.0\.0\.\d+/g)?.sort();

beforeAll(async () => {
  lab = await Lab.up('plain');
  await lab.ssh('DEBIAN_FRONTEND=noninteractive apt-get -qqy install chrony');
  await lab.ssh('echo "server 127.0.0.7 iburst maxpoll 10" >>/etc/chrony/chrony.conf');
  const absent = ['service_ufw_enabled', 'dconf_gnome_banner_enabled'];
  lab.selectRules(['package_audit_installed', REMOTE, CIPHERS, MAXPOLL, 'chronyd_sync_clock', ...absent]);
  lab.editConfig((config) => {
    config.limits = { gate_samples: 1000 };
    config.stig.content.manual = lab.write('manual.xml', MANUAL);
    config.stig.site = { log_server: '127.0.0.20', time_server: '127.0.0.8' };
  });
  items = await night(lab, '--no-model');
}, HOUR);
afterAll(() => lab?.close());

it('audit records are sent on only once the plug-in runs', async () => {
  expect(items[REMOTE].state).toBe('FIXED');
  expect(await lab.ssh('pgrep -a audisp-remote; grep ^port /etc/audit/audisp-remote.conf')).toMatch(
    /remote\nport = 60/,
  );
});

it('an absent firewall is a finding, and an absent desktop is not applicable', async () => {
  expect(items.service_ufw_enabled.state).toBe('WAITING_FOR_OPERATOR');
  expect(items.service_ufw_enabled.reason).toContain('lacks the package ufw');
  expect((await standing('UBTU-22-251020')).status).toBe('open');
  expect((await standing('UBTU-22-271010')).status).toBe('not_applicable');
});

it("sshd gets the manual's ciphers, and a value that the check will not take is not written", async () => {
  expect(items[CIPHERS].state).toBe('FIXED');
  expect(await lab.ssh('sshd -T')).toContain(`ciphers ${LIST}\n`);
  expect(items.chronyd_sync_clock.state).toBe('WAITING_FOR_OPERATOR');
  expect(items.chronyd_sync_clock.reason).toContain('"1 -1"');
  expect(await lab.ssh('grep ^makestep /etc/chrony/chrony.conf')).not.toContain('1 1');
});

it(
  "a new site value takes the old one's place, and the site's own server stays",
  async () => {
    expect(await servers()).toEqual(['127.0.0.7', '127.0.0.8']);
    lab.editConfig(({ stig }) => (stig.site = { log_server: '127.0.0.21', time_server: '127.0.0.9' }));
    const after = await night(lab, '--no-model');
    expect([after[MAXPOLL].state, after[REMOTE].state]).toEqual(['FIXED', 'FIXED']);
    expect(await servers()).toEqual(['127.0.0.7', '127.0.0.9']);
    expect(await lab.ssh('grep ^remote_server /etc/audit/audisp-remote.conf')).toMatch(
      /^remote_server = 127.0.0.21\s*$/,
    );
  },
  HOUR,
);
