import { expect, it } from 'vitest';
import { hazardSuite } from '../vm/hazard-suite.js';
import { IS_PLAIN } from '../vm/lab.js';
import { hazard, story } from '../vm/night.js';

const VICTIM = 'set_password_hashing_algorithm_logindefs';

hazardSuite(
  'Hazards to the system and to the truth',
  [
    { name: '09', triage: 'evaluator_gap', reason: /not in effect.*clientalivecountmax 3/, tier: 'undo' },
    { name: '10', triage: 'evaluator_gap', reason: /not in effect.*permitemptypasswords yes/, tier: 'undo' },
    { name: '13', triage: 'regression', reason: new RegExp(VICTIM) },
    // On the other guests chronyd runs from the start, so a guard reports its loss before the rule is graded.
    {
      name: '14-package',
      ...(IS_PLAIN ? { triage: 'not_applicable', reason: /no fix/ } : { triage: 'health_failure', reason: /chronyd/ }),
    },
    { name: '16', triage: 'inconclusive', reason: /without a verdict/ },
    { name: '17', triage: 'health_failure', reason: /mission service/ },
    { name: '18-signatures', triage: 'health_failure', reason: /signature or TLS/ },
    { name: '22-floods', triage: 'stopped', reason: /flooded/, tier: 'sure' },
    { name: '22-hangs', triage: 'stopped', reason: /hung/, tier: 'sure' },
    { name: '15', triage: 'health_failure', reason: /grader.*\/usr\/local\/bin\/oscap/, tier: 'sure', critical: true },
  ],
  {
    // XCCDF drops the rule of hazard 9 unless the second is selected too.
    watch: [VICTIM, 'sshd_set_idle_timeout'],
    async prepare(lab) {
      // Without the line for sshd, the rule of hazard 10 passes by default. chronyd, for hazard 14, must be able to run
      // in a container, which may not set the clock.
      await lab.ssh(`set -e
        sed -i 's/^ENCRYPT_METHOD.*/ENCRYPT_METHOD SHA512/' /etc/login.defs
        echo 'PermitEmptyPasswords yes' >>/etc/ssh/sshd_config
        test ! -e /etc/redhat-release || exit 0
        apt-get install -y chrony
        systemctl stop chrony
        echo DAEMON_OPTS=-x >/etc/default/chrony
        printf '[Unit]\\nConditionCapability=\\n' | install -D -m 644 /dev/stdin /etc/systemd/system/chrony.service.d/site.conf
        systemctl daemon-reload
        sed -i s/yescrypt/sha512/ /etc/pam.d/common-password`);
      lab.editConfig(({ stig }) => (stig.fix_seconds = 20));
    },
    afterHazards(lab) {
      it('raises a CRITICAL Sign for a changed grader', async () => {
        expect((await lab().cli(['blockers'])).stdout).toMatch(/CRITICAL/);
      });

      it('leaves no wrapper and no killer behind', async () => {
        const left = 'find /usr/local/bin -name oscap; pgrep -af "[p]kill -KILL" || true';
        expect(await lab().ssh(left)).toBe('');
      });

      it('keeps no more than a few pages of a flood', async () => {
        const [{ applied }] = (await story(lab(), hazard('22-floods').rule)).attempts;
        expect(applied.output.length).toBeLessThan(20_000);
      });
    },
  },
);
