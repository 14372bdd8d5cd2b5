/** All that needs audit, a boot loader or a hypervisor, in two runs and one reboot. */
import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { hazardSuite } from './hazard-suite.js';
import { IS_PLAIN, Lab } from './lab.js';
import { hazard, itemsOf, story } from './night.js';
import { serverCases } from './server-suite.js';

const SITE = 'grub2_password';
const atInstall = () => ['is_fips_mode_enabled', 'sysctl_crypto_fips_enabled'].find((rule) => Lab.rules.has(rule));
/** Their scripts are written for the plain guest. */
const servers = serverCases(IS_PLAIN ? ['never-rule', 'no-mailer', 'deep-chown'] : []);
const virsh = (...args: string[]) => execFileSync('virsh', ['-c', 'qemu:///system', ...args], { encoding: 'utf8' });

hazardSuite(
  'Hazards and servers with a kernel',
  [
    { name: '11', triage: 'evaluator_gap', reason: /not in the kernel/ },
    { name: '14-daemon', triage: 'health_failure', reason: /auditd.service would no longer start/ },
    // Only a snapshot brings a package database back, and an undo never deletes a new file among the logs.
    { name: '18-package', triage: 'health_failure', reason: /package manager/ },
    { name: '19-disk', triage: 'health_failure', reason: /is full/ },
    { name: '19-powers', triage: 'health_failure', reason: /shut off/, tier: 'sure' },
  ],
  {
    up: () => Lab.up(),
    get watch() {
      return [...servers.rules, SITE, atInstall()];
    },
    prepare: servers.prepare,
    afterTwins(lab) {
      servers.tests(lab);

      it('asks the kernel whether an audit rule is loaded', async () => {
        const { grade, attempts } = await story(lab(), hazard('11').rule);
        expect(grade.basis).toContain('auditctl');
        expect(
          attempts
            .at(-1)
            .applied.effects.map(({ diff }) => diff)
            .join(),
        ).toContain('+-w /etc/sudoers');
      });

      it('names who must act on what is left', async () => {
        expect(await itemsOf(lab())).toMatchObject({
          // The rule does not apply to a guest that boots by UEFI.
          ...(IS_PLAIN && {
            [SITE]: { state: 'WAITING_FOR_OPERATOR', wake: expect.stringContaining('boot_password_hash') },
          }),
          [atInstall()]: { state: 'WAITING_FOR_OPERATOR', wake: expect.stringContaining('fips=1') },
        });
      });

      it('rolls the last run back to its snapshot', async () => {
        await lab().must(['rollback']);
        expect(await lab().ssh('auditctl -l; ls /etc/audit/rules.d')).not.toContain('sudoers');
      });

      it('refuses a domain that is not the host behind the address', async () => {
        const { domain } = lab().config.stig.vm;
        const other = `${domain}-other`;
        const twin = virsh('dumpxml', domain)
          .replace(`<name>${domain}<`, `<name>${other}<`)
          .replace(/<uuid>.*<\/uuid>/, '');
        virsh('define', lab().write('other-domain.xml', twin));
        lab().editConfig(({ stig }) => (stig.vm.domain = other));
        const { code, stderr } = await lab().cli(['run', '--no-model']);
        lab().editConfig(({ stig }) => (stig.vm.domain = domain));
        virsh('undefine', '--keep-nvram', other);
        expect([code, stderr]).toEqual([1, expect.stringContaining('is not the host at 127.0.0.1')]);
      });
    },
  },
);
