import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { story } from '../vm/night.js';
import { serverSuite } from '../vm/server-suite.js';

serverSuite('Servers from public bug reports', Lab.light, [
  'any-password',
  'second-admin',
  'symlink-replaced',
  'tmout-readonly',
  'umask-unused',
  'no-final-newline',
  'chrony-sourcedir',
  'passwd-breaks',
  'dbus-helper',
  'restart-loop',
  'ufw-forwarding',
  'cron-unlocks',
  'rotation-undoes-mode',
]);

serverSuite(
  'More servers with a past',
  Lab.light,
  [
    'nullok',
    'argument-overrides',
    'key-only-admin',
    'waived-helper',
    'sshd-disabled',
    'port-closed',
    'outside-its-block',
  ],
  (lab) => {
    it("credits ufw's kernel settings to its own rule, and keeps them when another rule is undone", async () => {
      const sysctls = async (rule) => JSON.stringify(await story(lab(), rule)).includes('sysctl:net.ipv4');
      expect([await sysctls('service_ufw_enabled'), await sysctls('sudo_require_authentication')]).toEqual([
        true,
        false,
      ]);
      await lab().cli(['undo', 'sudo_require_authentication']);
      const after = await lab().ssh(
        'grep -c NOPASSWD /etc/sudoers.d/admins; sysctl -n net.ipv4.conf.all.accept_redirects',
      );
      expect(after).toBe('2\n0\n');
    });

    it('names the waived file in the post-mortem, and keeps its finding open in the POA&M', async () => {
      expect(await lab().must(['explain', 'root_permissions_syslibrary_files'])).toMatch(
        /Waived in part.*launch-helper/s,
      );
      await lab().must(['report', '--format', 'poam', '-o', 'poam.csv']);
      expect(readFileSync(join(lab().folder, 'poam.csv'), 'utf8')).toMatch(/The rest is fixed.*launch-helper/);
    });
  },
);
