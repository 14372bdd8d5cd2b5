/** Both formats really run, on this machine, with steps that reach only a scratch folder. It needs ansible-core. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { openBlobs } from '../../appliance/journal/blobs.js';
import { playbook } from '../../skills/stig/reports/export/ansible.js';
import { bashScript } from '../../skills/stig/reports/export/bash.js';
import { REBOOT_DUE, STAMPS } from '../../skills/stig/reports/export/change-set.js';
import { compose } from '../../skills/stig/reports/export/compose.js';
import { lint } from '../vm/ansible.js';

const JINJA = `{{ 7 * 7 }} {% raw %} {# it's #} $HOME "é"`;
/** What a linter dislikes, and what Ansible might take for a list. */
const LISTED = `[1,\t2${' '.repeat(200)}]`;
const PAM = ['auth required pam_unix.so\n', `# ${JINJA}\nauth required pam_faildelay.so\nauth required pam_unix.so\n`];
const BEFORE = { sshd_config: 'x11forwarding yes\nOld\t1\nMatch User a\n  Banner x\n', 'pam.d/auth': PAM[0], tool: '' };
const AFTER = {
  sshd_config: 'X11Forwarding no\nBanner none\nMatch User a\n  Banner x\n',
  'a.ini': `[one]\ntext = ${JINJA} logs.test\n`,
  contested: 'first\nsecond\n',
  count: `${JINJA}\t \n`,
  list: `${LISTED}\n`,
  length: '2\n',
  spaced: '1\n2\n',
  'pam.d/auth': PAM[1],
};

function changeSetFor(home: string) {
  const blobs = openBlobs(join(home, 'blobs'));
  const at = (name) => join(home, 'host', name);
  const file = (text) => ({
    type: 'f',
    mode: '644',
    owner: '',
    link: '',
    kept: true,
    digest: blobs.put(Buffer.from(text)),
  });
  const set = (name, line, more = {}) => ({ step: 'set_line', path: at(name), line, ...more });
  const plans = [
    [[set('sshd_config', 'X11Forwarding no'), set('sshd_config', 'Banner none')]],
    [[{ step: 'remove_line', path: at('sshd_config'), line: 'Old 1' }]],
    [[set('a.ini', `text = ${JINJA} {{site.log_server}}`, { section: 'one' })]],
    [[{ step: 'permissions', paths: [at('tool'), at('{{ absent }}')], mode: 'go-rw' }]],
    [[{ step: 'shell', script: `cat >>${at('count')} <<'END'\n${JINJA}\t \nEND` }]],
    [[{ step: 'write_file', path: at('list'), content: LISTED, mode: '0644' }]],
    [[{ step: 'shell', script: `\nall=(a b)\necho "\${#all[@]}" >${at('length')}` }]],
    [[{ step: 'shell', script: `echo 1 >${at('spaced')}\n\n\n\n\necho 2 >>${at('spaced')}` }]],
    [[{ step: 'shell', script: "echo 'Remediation is not applicable, nothing was done' >&2" }]],
    [
      [{ step: 'write_file', path: at('contested'), content: 'first', mode: '0644' }, set('contested', 'second')],
      [{ path: at('contested'), after: file(AFTER.contested) }],
    ],
    [
      [set('pam.d/auth', 'auth required pam_faildelay.so')],
      [{ path: at('pam.d/auth'), before: file(PAM[0]), after: file(PAM[1]) }],
    ],
  ];
  const proof = { survey: { subject: { label: JINJA, environment: 'other 1 / content', facts: {} } } };
  const records = plans.map(([steps, files = []], n) => {
    const undo = blobs.put(Buffer.from(JSON.stringify({ version: 1, files, others: [] })));
    const attempt = {
      ...{ attempt: n, item: `r${n}`, origin: 'model', outcome: 'proven', appliedSeq: n, digest: String(n), proof },
      ...{ change: { text: '', body: { kind: 'steps', steps } }, applied: { resources: [], undo } },
    };
    return [
      `r${n}`,
      { state: 'FIXED', item: { name: `r${n}`.padEnd(70, '_'), title: JINJA, facts: {} }, attempts: [attempt] },
    ];
  });
  return compose({ state: { items: new Map(records) }, entries: () => [], blobs }, {}).changeSet;
}

const FORMATS = {
  ansible: {
    write: playbook,
    command: (value, anySystem) => [
      ...['ansible-playbook', '-i', 'localhost,', '-c', 'local', '-e', 'ansible_python_interpreter=/usr/bin/python3'],
      ...['-e', JSON.stringify({ stigwright_log_server: value, stigwright_any_system: anySystem }), 'export'],
    ],
  },
  bash: {
    write: bashScript,
    command: (value, anySystem) => [
      'env',
      `STIGWRIGHT_LOG_SERVER=${value}`,
      'bash',
      'export',
      ...(anySystem ? ['--any-system'] : []),
    ],
  },
};

it.each(Object.keys(FORMATS))('%s makes each kind of edit once, and keeps text as text', (format) => {
  const home = mkdtempSync(join(tmpdir(), 'stigwright-export-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const at = (name) => join(home, 'host', name);
  mkdirSync(at('pam.d'), { recursive: true });
  for (const [name, text] of Object.entries(BEFORE)) writeFileSync(at(name), text, { mode: 0o644 });
  const { write, command } = FORMATS[format];
  const text = write(changeSetFor(home))
    .replaceAll(STAMPS, join(home, 'stamps'))
    .replaceAll(REBOOT_DUE, join(home, 'due'));
  writeFileSync(join(home, 'export'), text);
  const apply = (value = 'logs.test', anySystem = true) => {
    const [program, ...args] = command(value, anySystem);
    const env = { ...process.env, LC_ALL: 'C.UTF-8', ANSIBLE_HOME: home, ANSIBLE_PIPELINING: 'true', NO_COLOR: '1' };
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: home, env, encoding: 'utf8' });
    return `${stdout}${stderr}exit ${status}`;
  };

  expect(apply('logs.test', false)).toMatch(/were proven on other 1[^]*exit [12]$/);
  expect(apply("a'; b")).toMatch(/Set stigwright_log_server to[^]*exit [12]$/i);
  writeFileSync(at('pam.d/auth'), 'another stack\n');
  expect(apply()).toMatch(/the file that this change was proven on[^]*exit [12]$/);
  expect(readFileSync(at('pam.d/auth'), 'utf8')).toBe('another stack\n');
  writeFileSync(at('pam.d/auth'), PAM[0]);
  expect(apply()).toMatch(/only at a reboot[^]*exit 0$/);

  const times = () => [...Object.keys(AFTER), 'tool'].map((name) => statSync(at(name)).ctimeMs);
  const applied = times();
  expect(apply()).toMatch(/changed=0\s[^]*exit 0$/);
  expect(times()).toEqual(applied);
  expect(Object.fromEntries(Object.keys(AFTER).map((name) => [name, readFileSync(at(name), 'utf8')]))).toEqual(AFTER);
  expect(statSync(at('tool')).mode & 0o777).toBe(0o600);
});

it('passes ansible-lint', () => {
  const home = mkdtempSync(join(tmpdir(), 'stigwright-export-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, 'harden.yml'), playbook(changeSetFor(home)));
  expect(lint(home)).toEqual(['', 0]);
});
