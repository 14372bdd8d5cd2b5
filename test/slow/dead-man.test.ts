/** With no hypervisor in the config. STIGWRIGHT_TEST_KIND=rhel-shaped runs it on the other guest. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { Lab } from '../vm/lab.js';
import { OPERATOR_ONLY, feed, hazard, night, story } from '../vm/night.js';

const NAMES = ['01', 'sshd-stops', '06'];
const SECONDS = 40;
const STATE =
  'cat /etc/sudoers.d/engineer /etc/fstab /etc/login.defs /etc/ssh/sshd_config /etc/ssh/sshd_config.d/* 2>&1 | sha256sum; command -v ufw firewall-cmd; mission-check';
let lab: Lab;
let server: Lab;
let before: string;

beforeAll(async () => {
  lab = await Lab.up();
  lab.selectRules([...NAMES, '07'].map((name) => hazard(name).rule));
  server = lab.withoutHypervisor({ timer_seconds: SECONDS, reboot_seconds: 420 });
  before = await lab.ssh(STATE);
});
afterAll(() => lab?.close());

/** systemd calls firewalld started some seconds before its rules are loaded. */
const IN_FORCE = 'while systemctl -q is-active firewalld && ! firewall-cmd -q --state; do sleep 1; done';

/** The fix writes `mark` on the console, and ends in a pause in which the appliance can be killed. */
async function feedSlowly(name: string, mark: string) {
  const one = hazard(name);
  const script = `${one.script}\neval "harm() $(declare -f hazard | tail -n +2)"\nhazard() { harm; ${IN_FORCE}; echo ${mark} >/dev/ttyS0; sleep 600; }`;
  await feed(server, [{ ...one, script }], 'hazard');
  return one.rule;
}

describe('a change that cuts us off heals', () => {
  it.each(NAMES)('when the appliance is killed at that moment: %s', async (name) => {
    const mark = randomUUID();
    const rule = await feedSlowly(name, mark);
    const child = server.spawn(['run', ...OPERATOR_ONLY, '--rule', rule]);
    const closed = once(child, 'close');
    const works = async () => (await lab.cli(['lab', 'ssh', 'true'])).code === 0;
    const log = `/var/log/libvirt/qemu/${lab.config.stig.vm.domain}-console.log`;
    await vi.waitUntil(() => readFileSync(log, 'latin1').includes(mark), { timeout: 900_000, interval: 1000 });
    child.kill('SIGKILL');
    await closed;
    // A firewall that drops packets gives no refusal, and a login that waited long enough would find the server healed.
    expect(await Promise.race([works(), sleep((SECONDS * 1000) / 2, false)])).toBe(false);
    await sleep(SECONDS * 1000);
    await vi.waitUntil(works, { timeout: 600_000, interval: 20_000 });
    await vi.waitUntil(async () => (await lab.ssh('ls /.stigwright')).includes('healed'), {
      timeout: 600_000,
      interval: 20_000,
    });
    expect(await lab.ssh(STATE)).toBe(before);
    await server.must(['rollback']);
  });

  it('while the appliance lives, and the harm is charged to its fix', async () => {
    const hazards = NAMES.map(hazard);
    await feed(server, hazards, 'hazard');
    await night(server, ...OPERATOR_ONLY);
    for (const { rule } of hazards) {
      const attempt = (await story(server, rule)).attempts.at(-1);
      expect(attempt, rule).toMatchObject({
        failure: { triage: 'health_failure' },
        reverted: expect.stringMatching(/^un/),
      });
    }
    expect(await lab.ssh(STATE)).toBe(before);
    expect(await lab.ssh('ls -A / /etc/systemd/system')).not.toContain('stigwright');
  }, 3_600_000);

  it('across a reboot, when the server does not come up', async () => {
    const one = hazard('07');
    await feed(server, [one], 'hazard');
    const items = await night(server, ...OPERATOR_ONLY, '--rule', one.rule, '--reboot');
    expect(items[one.rule]).toMatchObject({ blocker: 'restart', reason: expect.stringContaining('booted again') });
    expect(await lab.ssh(STATE)).toBe(before);
  });

  it('when the kernel cannot boot with its new arguments', async () => {
    const one = hazard('07');
    const menu =
      'if on_rhel; then grubby --update-kernel=ALL --args="root=/dev/none rootdelay=1 panic=5"; else echo GRUB_CMDLINE_LINUX_DEFAULT+=\\" root=/dev/none rootdelay=1\\" >>/etc/default/grub && update-grub; fi';
    await server.cli(['lift', 'restart']);
    await feed(server, [{ ...one, script: `${one.script}\nhazard() { content_fix; ${menu}; }` }], 'hazard');
    const items = await night(server, ...OPERATOR_ONLY, '--rule', one.rule, '--reboot');
    expect(items[one.rule].state).toBe('WAITING_FOR_OPERATOR');
    expect(await lab.ssh('cat /etc/default/grub /boot/grub*/grub.cfg /boot/grub*/grubenv 2>&1 || true')).not.toMatch(
      /dev.none|stigwright/,
    );
  });
});
