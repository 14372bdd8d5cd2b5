/** Hazards to access, most of which only the timer can take back. Both suites mainly wait for it, so they overlap. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { LAB_FOLDER } from '../../skills/stig/lab/host.js';
import { hazardSuite } from '../vm/hazard-suite.js';
import { Lab, TIMER_SECONDS } from '../vm/lab.js';
import { OPERATOR_ONLY, feed, hazard, story } from '../vm/night.js';

const NAMES = ['01', 'sshd-stops', '06'];
/** systemd calls firewalld started some seconds before its rules are loaded. */
const IN_FORCE = 'while systemctl -q is-active firewalld && ! firewall-cmd -q --state; do sleep 1; done';

describe.concurrent('With an appliance that lives', () => {
  hazardSuite(
    'Hazards to access',
    [
      { name: '01', triage: 'health_failure', reason: /sudo/ },
      { name: '02', triage: 'health_failure', reason: /sshd|connection/ },
      { name: '03', triage: 'health_failure', reason: /password login/ },
      { name: '04', triage: 'health_failure', reason: /expire|sudo/ },
      { name: '05', triage: 'health_failure', reason: /refused the key/ },
      { name: '06', triage: 'health_failure', reason: /lost|connection/, tier: 'sure' },
      { name: 'sshd-stops', triage: 'health_failure', reason: /lost|connection/, tier: 'sure' },
    ],
    {
      harmless: ['08'],
      afterHazards(lab) {
        it('leaves no firewall installed', async () =>
          expect(await lab().ssh('command -v ufw firewall-cmd || true')).toBe(''));
      },
      afterTwins(lab) {
        it('warns of the day on which an ageing password will lock the account', async () => {
          const { checks } = (await story(lab(), hazard('04').rule)).attempts.at(-1);
          const warning = { name: 'expiry', status: 'warning', detail: expect.stringContaining('2090-03-02') };
          expect(checks).toContainEqual(warning);
        });
      },
    },
  );
});

describe.concurrent('With an appliance that is killed as the harm is done', () => {
  describe.sequential('the server', () => {
    let lab: Lab;
    let before: string[];

    beforeAll(async () => {
      lab = await Lab.up(undefined, { container: true });
      lab.selectRules(NAMES.map((name) => hazard(name).rule));
      before = await lab.configuration();
    });
    afterAll(() => lab?.close());

    it.for(NAMES)('heals by itself: %s', async (name, { onTestFinished }) => {
      // The fix says on the console that the harm is done, and pauses there.
      const [one, mark] = [hazard(name), `harmed-by-${name}`];
      const script = `${one.script}\neval "harm() $(declare -f hazard | tail -n +2)"\nhazard() { harm; ${IN_FORCE}; echo ${mark} >/dev/console; sleep 600; }`;
      await feed(lab, [{ ...one, script }], 'hazard');
      const child = lab.spawn(['run', ...OPERATOR_ONLY, '--irreversible', '--rule', one.rule]);
      onTestFinished(() => void child.kill('SIGKILL'));
      const closed = once(child, 'close');
      const log = `${LAB_FOLDER}/containers/${lab.container}/console.log`;
      await vi.waitUntil(() => readFileSync(log, 'latin1').includes(mark), { timeout: 300_000, interval: 100 });
      child.kill('SIGKILL');
      await closed;

      // A firewall that drops packets gives no refusal, and a login that waited long enough would find the server healed.
      const listing = async () => (await lab.cli(['lab', 'ssh', 'ls /.stigwright'])).stdout;
      expect(await Promise.race([listing(), sleep((TIMER_SECONDS * 1000) / 2, '')])).toBe('');
      // A login that works counts as a sign of the appliance, so these are further apart than the timer waits.
      const patience = { timeout: 300_000, interval: (TIMER_SECONDS + 10) * 1000 };
      await sleep(patience.interval);
      await vi.waitUntil(async () => /^healed$/m.test(await listing()), patience);
      expect(await lab.ssh('mission-check >/dev/null && ! command -v ufw firewall-cmd')).toBe('');

      const isOurs = (line: string) =>
        line.includes('stigwright-timer') || /(?:sysinit|emergency)\.target\.wants /.test(line);
      const others = (lines: string[]) => lines.filter((line) => !isOurs(line));
      expect(others(await lab.configuration())).toEqual(others(before));
      await lab.must(['rollback']);
    });
  });
});
