/** Most of these cut a living appliance off, and only the timer can take them back. */
import { expect, it } from 'vitest';
import { hazardSuite } from '../vm/hazard-suite.js';
import { hazard, story } from '../vm/night.js';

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
