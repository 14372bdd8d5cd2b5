import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { Redactor } from '../../../../../skills/stig/secrets/redactor.js';
import { stepsOf } from '../../../../../skills/stig/reports/manual/check-text.js';
import { compareManuals } from '../../../../../skills/stig/reports/manual/compare.js';
import { Coverage } from '../../../../../skills/stig/reports/manual/coverage.js';
import { withQuestions } from '../../../../../skills/stig/reports/manual/questions.js';
import { harmlessForm, whyNotReadOnly } from '../../../../../skills/stig/reports/manual/read-only.js';
import { manualIn, readManual } from '../../../../../skills/stig/reports/manual/read.js';
import { manualOf } from '../../scap/content/files.js';

const SAMPLES = fileURLToPath(new URL('../../../../../../shared/samples/manual', import.meta.url));

describe('a command from a check text', () => {
  it.each([
    `sudo grep -i 'a|b' /etc/x.d/* 2>/dev/null | grep -v "^#"`,
    `sudo find /lib /usr/lib -type f -name '*.so*' ! -user root -exec stat -c "%n %U" {} \\;`,
    `sudo /usr/sbin/sshd -ddt 2>&1 | awk '/filename/ {print $4}' | tr -d '\\r' | xargs sudo grep -iH 'ciphers'`,
    `awk -F: '($3>=1000)&&($7 !~ /nologin/){print $1, $6}' /etc/passwd`,
    'sha1sum /etc/cron.{daily,monthly}/aide',
    'sudo sysctl kernel.dmesg_restrict; systemctl is-active sshd && sudo auditctl -l',
  ])('is run: %s', (command) => expect(whyNotReadOnly(command)).toBeUndefined());

  it.each([
    ...['logger hello', 'cd /tmp; apt download x', 'sudo su - postgres', 'sudo -u x cat y', '/tmp/cat x', 'sshd -dd'],
    ...[
      'cat x >y',
      'cat x 2>>y',
      'cat x | tee y',
      'cat x &',
      'cat <<<$(rm y)',
      'cat "$(rm y)"',
      'cat `rm y`',
      'cat <(rm y)',
    ],
    ...[
      'X=1 cat y',
      '$X y',
      'cat ${x:=y}',
      'cat $((x[$(rm y)]))',
      'for x in y; do cat y; done',
      'cat x || rm y',
      '(rm y)',
    ],
    ...[
      'find / -delete',
      'find / -dele"te"',
      'find / -del\\ete',
      'find / -{delete,print}',
      'find * -print',
      'find / $X',
      "find / $'-delete'",
    ],
    ...[
      'find / -exec rm {} +',
      'find / -exec cat {} \\; -exec rm {} \\;',
      'find / -fprint y',
      'find / -execdir rm {} +',
    ],
    ...[
      `awk '{print > "y"}' x`,
      `awk 'BEGIN{system("x")}'`,
      `awk '{print | "sh"}' x`,
      'awk -f y x',
      `awk -i inplace 1 x`,
    ],
    ...[
      'xargs rm',
      'xargs -I cat rm y',
      'sort -o y x',
      'uniq x y',
      'sed -i d x',
      'sysctl -w a=1',
      'sysctl a=1',
      'sysctl -p',
    ],
    ...[
      'systemctl stop x',
      'mount -a',
      'auditctl -D',
      'ufw disable',
      'firewall-cmd --reload',
      'ss -K',
      'dmesg -c',
      'rpm -e x',
      'rpm -qa --qf x --pipe sh',
    ],
    ...['postconf a=1', 'pwck', 'passwd x', 'gsettings set a b c', 'ls -l <file>', 'grep "x', 'constructor'],
  ])('is only shown: %s', (command) => expect(whyNotReadOnly(command)).toBeDefined());
});

/** What becomes of the manual's first rule, with this check text, this output, and such rules in the content. */
async function asked(text, output, rules = [{ verdict: 'pass', revision: 9 }], outcome = {}, leftOut = []) {
  const manual = manualIn({
    text: manualOf([text.replaceAll('&', '&amp;').replaceAll('>', '&gt;'), 'Other.']),
    source: 'manual',
  });
  const content = rules.map(({ revision }, at) => ({
    id: `r${at}`,
    stigIds: ['TEST-01-000010'],
    svIds: [`SV-200010r${revision}_rule`],
  }));
  const coverage = new Coverage(manual, [...content, { id: 'other', stigIds: ['TEST-01-000020'], svIds: [] }], leftOut);
  const ran = [];
  const guest = { run: async ({ args }) => (ran.push(args[0]), { stdout: Buffer.from(output), ...outcome }) };
  const grades = rules.map(({ verdict }, at) => ({ item: `r${at}`, verdict, unmet: [], basis: '' }));
  const judged = await withQuestions(
    { guest, coverage, redactor: new Redactor(['hunter2-sudo']) },
    grades,
    new AbortController().signal,
  );
  return { ran, ...judged.flatMap(({ questions = [] }) => questions).find(({ id }) => id === 'TEST-01-000010') };
}

const SET =
  'Verify the age.\n\n  $ sudo grep -i max /etc/a\n  MAX = 60\n\nIf "MAX" is not 60, or is missing, this is a finding.';
const SILENT = 'Verify it.\n\n$ grep nullok /etc/a /etc/b\n\nIf this produces any output, this is a finding.';
const STATE = 'Verify it.\n\n$ sudo ufw status\nStatus: active\n\nIf the status is "inactive", this is a finding.';

it.each(['pass', 'not_applicable'])('asks about a rule of which a tailoring left only a part: %s', async (verdict) => {
  const leftOut = [{ shortId: 'second_half', stigIds: ['TEST-01-000010'] }];
  const question = await asked(SET, 'MAX = 99', [{ verdict, revision: 1 }], {}, leftOut);
  expect(question).toMatchObject({ confirmed: false, why: expect.stringContaining('leaves out second_half') });
});

describe('a pass under another revision', () => {
  it.each([
    [SET, '/etc/a:max=60\n/etc/a:# MAX = 99', true],
    [SET, 'MAX = 99', false],
    [SET, 'MAX = 60\nMAX = 99', false],
    [SET, '#MAX = 60', false],
    [SET, '', false],
    [SILENT, 'grep: /etc/b: No such file or directory', true],
    [SILENT, '/etc/a:auth nullok', false],
    [SILENT, 'bash: grep: command not found', false],
    [SILENT.replace('/etc/b\n', '/etc/b\nauth nullok\n'), 'auth nullok', false],
    [SILENT.replace('this produces any', 'the command does not return any'), '', false],
    [`${SET}\n\nAsk the administrator why.`, 'MAX = 60', false],
    [`${SET}\n\n$ logger hello\n\nIf it is not logged, this is a finding.`, 'MAX = 60', false],
  ])('of %j with the output %j is confirmed: %s', async (text, output, confirmed) => {
    expect(await asked(text, output)).toMatchObject({ confirmed, why: expect.stringContaining('SV-200010r9_rule') });
  });

  it('is not confirmed by a command that gave no answer', async () => {
    expect(await asked(SILENT, '', undefined, { stopped: 'time' })).toMatchObject({ confirmed: false });
  });
});

it('asks nothing where the scanner settles the rule', async () => {
  for (const rule of [
    { verdict: 'pass', revision: 1 },
    { verdict: 'fail', revision: 9 },
    { verdict: 'not_applicable', revision: 9 },
  ])
    expect(await asked(SET, '', [rule])).toEqual({ ran: [] });
});

it('leaves a rule that nothing checks to a person, unless the running system has shown it', async () => {
  expect(await asked(SET, 'MAX = 60 hunter2-sudo', [])).toMatchObject({
    confirmed: false,
    evidence: [
      {
        command: 'sudo grep -i max /etc/a',
        output: expect.not.stringContaining('hunter2'),
        finding: expect.stringMatching(/^If "MAX"/),
      },
    ],
  });
  expect((await asked(SET, 'MAX = 60', [])).confirmed).toBe(false);
  const unchecked = [{ verdict: 'not_checked', revision: 1 }];
  expect([
    (await asked(STATE, 'Status: active', unchecked)).confirmed,
    (await asked(STATE, 'Status: inactive', unchecked)).confirmed,
  ]).toEqual([true, false]);
});

it('takes evidence for the same where only times and process numbers differ', async () => {
  const unit = (state, second, pid) =>
    `Active: ${state} since Mon 2030-01-01 00:00:0${second} UTC; ${second}s ago\n Main PID: ${pid} (x)`;
  const [one, later, stopped] = await Promise.all(
    [unit('active', 1, 5), unit('active', 2, 6), unit('failed', 1, 5)].map((output) => asked(SET, output, [])),
  );
  expect([later.fingerprint === one.fingerprint, stopped.fingerprint === one.fingerprint]).toEqual([true, false]);
});

describe.skipIf(!existsSync(SAMPLES))("DISA's own manuals, where the samples are on this machine", () => {
  const withheld = async (file) => {
    const { requirements } = await readManual(join(SAMPLES, file));
    return requirements.flatMap(({ stigId, checkText }) =>
      stepsOf(checkText).map(({ command }) => ({ stigId, command, why: whyNotReadOnly(harmlessForm(command)) })),
    );
  };

  it.each([
    ['disa-stig-rhel9-v2r9-xccdf-manual.xml', /^logger/],
    ['disa-stig-ubuntu2204-v2r8-xccdf-manual.xml', /apt download/],
    ['U_CD_PGSQL_STIG_V1R1_Manual-xccdf.xml', /psql|pg_ctl|\bsu\b|\bvi\b/],
  ])('never runs what changes the system in %s', async (file, changing) => {
    const steps = await withheld(file);
    const changes = steps.filter(
      ({ command }) => changing.test(command) && !/^(sudo )?(ls|grep|cat|rpm) /.test(command),
    );
    expect(changes.length).toBeGreaterThan(0);
    expect(changes.filter(({ why }) => !why)).toEqual([]);
    if (file.startsWith('disa')) expect(steps.filter(({ why }) => !why).length / steps.length).toBeGreaterThan(0.9);
  });

  it('finds the 17 check texts that changed from V2R3 to V2R8', async () => {
    const [older, newer] = [
      'U_CAN_Ubuntu_22-04_LTS_STIG_V2R3_Manual-xccdf.xml',
      'disa-stig-ubuntu2204-v2r8-xccdf-manual.xml',
    ];
    const { added, changed, removed } = await compareManuals(join(SAMPLES, older), join(SAMPLES, newer));
    expect([changed.length, added.length - removed.length]).toEqual([17, 188 - 179]);
  });
});

it.each([
  ['Status: active\n\nTo Action From\n22/tcp ALLOW Anywhere', true],
  ['Status: inactive', false],
  ['ERROR: problem running iptables\nStatus: active', false],
])("reads ufw's status above its rules: %j", async (output, confirmed) => {
  expect(await asked(STATE, output, [])).toMatchObject({ confirmed });
});
