/** Exports a real run, and applies each export to the pristine guest. It needs ansible-core. */
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Catalogue } from '../../skills/stig/fix/rules/catalogue.js';
import { contentFor } from '../../skills/stig/workspace.js';
import { CHANGED, MARK, ansible, carryPythonIn } from '../vm/ansible.js';
import { Lab } from '../vm/lab.js';
import { RULE, night, story } from '../vm/night.js';

/** Each of these two moves its line to the top of the same file whenever it runs. */
const UPSTREAM = ['sshd_set_keepalive', 'sshd_set_idle_timeout'];
const OPERATOR = 'accounts_max_concurrent_login_sessions';
const IMPORTED = 'accounts_tmout';
const DERIVED = ['accounts_minimum_age_login_defs', 'accounts_passwords_pam_faildelay_delay'];
const ALL = [...UPSTREAM, OPERATOR, IMPORTED, ...DERIVED];

const JINJA = `{{ 7 * 7 }} {% raw %} {# it's #} $HOME "é"`;
const OWN_FIX = `cat >>/etc/security/limits.conf <<'END'\n# ${JINJA} logs.first.test\n* hard maxlogins 10\nEND\n`;
const [NOTES, PROGRAM] = ['/etc/fleet/notes/a.ini', '/usr/bin/chfn'];
const PLAN = [
  {
    step: 'write_file',
    path: '/etc/profile.d/tmout.sh',
    mode: '0644',
    content: `# ${JINJA}\nTMOUT=900\nreadonly TMOUT\nexport TMOUT\n`,
  },
  { step: 'set_line', path: NOTES, section: 'one', line: `text = ${JINJA}` },
  { step: 'remove_line', path: '/etc/login.defs', line: 'DEFAULT_HOME yes' },
  { step: 'permissions', paths: [PROGRAM], group: 'users' },
  { step: 'package', name: 'vlock', state: 'installed' },
  { step: 'service', name: 'remote-fs.target', state: 'masked' },
  { step: 'sysctl', key: 'net.ipv4.tcp_fin_timeout', value: '47' },
  { step: 'shell', script: `echo ran >>/etc/fleet/count` },
  { step: 'service', name: 'cron', state: 'restarted' },
];
const LOOK = `cd /etc; tail -n 3 security/limits.conf; grep -v '^#' login.defs | tr -s '\\t\\n' ' '; stat -c '%a %G' ${PROGRAM} ${NOTES};
  cat profile.d/tmout.sh fleet/count pam.d/common-auth ssh/sshd_config.d/*; grep . ${NOTES};
  command -v vlock; sysctl net.ipv4.tcp_fin_timeout; readlink systemd/system/remote-fs.target`;

let lab: Lab;
let proven: string;
let tags: Record<string, string[]>;

beforeAll(async () => {
  lab = await Lab.up('container');
});
afterAll(() => lab?.close());

/** One run, and so one reboot, then serves for the content's scripts and for typed steps. */
function withholdFixes(rules: string[]) {
  const { file } = lab.config.stig.content;
  const fixes = new RegExp(`<[\\w.-]+:fix [^>]*\\bid="(${rules.join('|')})"[^]*?:fix>`, 'g');
  lab.write('content.xml', readFileSync(join(lab.folder, file), 'utf8').replace(fixes, ''));
  lab.editConfig(({ stig }) => (stig.content.file = 'content.xml'));
}

async function carriedFile(plans) {
  const content = await contentFor(lab.config.stig, {}, lab.folder);
  const environment = `debian 12 / ${content.benchmark.id} ${content.benchmark.version}`;
  const { items } = new Catalogue(content);
  const fixes = Object.entries(plans).map(([name, steps]) => ({
    ...{ environment, item: RULE + name, revision: items.find((item) => item.name === name).revision },
    ...{ journal: 'elsewhere', attempt: 1, change: { text: 'Harmless', body: { kind: 'steps', steps } } },
  }));
  return lab.write('carried.json', JSON.stringify({ format: 'stigwright-memory', version: 1, lessons: [], fixes }));
}

async function expectHardened() {
  const { code, stdout } = await lab.cli(['scan']);
  expect(code, stdout).toBe(0);
  expect(await lab.ssh(LOOK)).toBe(proven.replace('logs.first.test', 'logs.second.test'));
}

it('exports what a run proved, an imported fix among it', async () => {
  lab.selectRules(ALL);
  withholdFixes([IMPORTED, ...DERIVED]);
  lab.editConfig(({ stig }) => (stig.site = { log_server: 'logs.first.test' }));
  mkdirSync(join(lab.folder, 'fixes'));
  lab.write(`fixes/${OPERATOR}.sh`, OWN_FIX);
  expect((await lab.cli(['export', '-o', 'harden.yml'])).stderr).toContain('nothing to export');

  const banned = [{ step: 'shell', script: 'userdel mission' }];
  await lab.must(['lessons', 'import', await carriedFile({ [IMPORTED]: PLAN, [DERIVED[0]]: banned })]);
  const items = await night(lab, '--no-model', '--reboot', '--irreversible');
  expect
    .soft(ALL.map((rule) => `${items[rule].state} ${items[rule].origin}`))
    .toEqual(
      ['upstream', 'upstream', 'operator', 'imported', ...DERIVED.map(() => 'derived')].map((one) => `FIXED ${one}`),
    );
  expect(JSON.stringify(await story(lab, DERIVED[0]))).toContain('imported, and banned');
  proven = await lab.ssh(LOOK);
  expect(proven).toContain('4755 users');

  for (const file of ['harden.yml', 'harden.sh']) {
    const { changes, warnings } = JSON.parse(await lab.must(['export', '-o', file, '--json']));
    tags = Object.fromEntries(changes.map((change) => [change.id.replace(RULE, ''), change.tags]));
    expect([Object.keys(tags).sort(), warnings]).toEqual([ALL.toSorted(), []]);
    expect(readFileSync(join(lab.folder, file), 'utf8')).not.toContain('logs.first.test');
  }
});

it('hardens the pristine guest by ansible-playbook, and a second application changes nothing', async () => {
  await lab.reset();
  expect(await ansible(lab)).toContain('Ansible needs Python on the host');
  await carryPythonIn(lab);
  expect(await ansible(lab)).toContain('Set stigwright_log_server to');
  const values = ['-e', 'stigwright_log_server=logs.second.test', '-e', 'stigwright_reboot=true'];
  const first = await ansible(lab, ...values);
  expect(first).toMatch(/TASK \[Reboot\].*\nchanged[^]* failed=0 /);
  expect(first).not.toContain('logs.second.test');
  await lab.ssh(MARK);
  expect(await ansible(lab, ...values)).toMatch(/ changed=0 +unreachable=0 +failed=0 /);
  expect(await lab.ssh(CHANGED)).toBe('');
  await expectHardened();
});

it('does the same by bash, by tag too, and stops at a PAM stack that it does not know', async () => {
  await lab.reset();
  const script = readFileSync(join(lab.folder, 'harden.sh'), 'utf8');
  const apply = (args = '', value = 'logs.second.test') =>
    lab.cli(['lab', 'ssh', `STIGWRIGHT_LOG_SERVER="${value}" bash -s -- ${args}`], script);
  const succeeds = async (args?) => {
    const { code, stdout, stderr } = await apply(args);
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  };
  expect((await apply('', "a'; reboot")).stderr).toContain('Set STIGWRIGHT_LOG_SERVER to');
  await lab.ssh(
    `sed -i 's/^PASS_MIN_DAYS.*/PASS_MIN_DAYS  -1/' /etc/login.defs; echo '# ours' >>/etc/pam.d/common-auth`,
  );
  expect(await succeeds(tags[DERIVED[0]][0])).toContain('changed=1\n');
  expect((await apply(DERIVED[1])).stderr).toContain('common-auth is not the file that this change was proven on');
  await lab.ssh(`sed -i '$d' /etc/pam.d/common-auth`);

  expect(await succeeds()).toContain('only at a reboot');
  await lab.ssh(MARK);
  expect(await succeeds()).toMatch(/^changed=0\n/);
  expect(await lab.ssh(CHANGED)).toBe('');
  await expectHardened();
});
