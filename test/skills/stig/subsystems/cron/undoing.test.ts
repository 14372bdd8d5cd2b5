import { describe, expect, it } from 'vitest';
import { undoneByJobs } from '../../../../../skills/stig/subsystems/cron/undoing.js';
import { passed, viewWith } from '../view.js';

const CONF = '/etc/app.conf';
const JOB = '/etc/cron.weekly/job';
const tests = [passed(CONF, 'retries=3', 'kernel.flag')];
const wouldFail = ({ files, sysctls }) =>
  files?.[CONF]?.text?.includes('retries=9') || files?.[CONF]?.mode === 0o666 || sysctls?.['kernel.flag'] === '0';
const answers = {
  'sed --sandbox': ([script]) => `${script.split('/')[2]}\n== end`,
  'head -c': ([path]) => `retries=${path.endsWith('old') ? 9 : 3}\n== end`,
};

async function gapsWith(texts, mode = '755') {
  const view = viewWith({ texts, answers, states: { [JOB]: { mode } } });
  return (await undoneByJobs(tests, view, { prose: '', wouldFail }))?.gaps;
}

describe('a scheduled job', () => {
  it.each([
    [`sed -i 's/retries=.*/retries=9/' ${CONF}`, `sed -i 's/retries=.*/retries=3/' ${CONF}`],
    [`sed -Ei -e 's/retries=.*/retries=9/' ${CONF}`, `sed -E -e 's/retries=.*/retries=9/' ${CONF}`],
    [`if nice chmod 666 ${CONF}; then`, `if echo chmod 666 ${CONF}; then`],
    [`cp -f /srv/old ${CONF}`, `cp /srv/new ${CONF}`],
    [`chmod 666 ${CONF}`, `chmod 600 ${CONF}`],
    ['/sbin/sysctl -qw kernel.flag=0', 'sysctl -w kernel.flag=1'],
    [`sed -i 's/a/retries=9/' ${CONF}`, `sed 's/a/retries=9/' ${CONF}`],
    [`chmod 666 ${CONF}`, `# chmod 666 ${CONF}`],
  ])('fails the rule with `%s`, and not with `%s`', async (undoing, harmless) => {
    expect(await gapsWith({ [JOB]: `#!/bin/sh\n${undoing}\n` })).toMatchObject([{ paths: [JOB], line: undoing }]);
    expect(await gapsWith({ [JOB]: `#!/bin/sh\n${harmless}\n` })).toBeUndefined();
  });

  it('does not count if nothing runs it', async () => {
    expect(await gapsWith({ [JOB]: `chmod 666 ${CONF}\n` }, '644')).toBeUndefined();
  });

  it.each(['bash', 'ksh', 'zsh'])('is followed from a table into its %s script', async (shell) => {
    const script = '/usr/local/sbin/tidy';
    const texts = {
      '/etc/cron.d/tidy': `0 3 * * * root ${script} -q\n`,
      [script]: `#!/bin/${shell}\nchmod 666 ${CONF}\n`,
    };
    expect(await gapsWith(texts)).toMatchObject([{ paths: [script] }]);
  });
});
