/** Both formats really run, with each kind of edit and with awkward text. It needs ansible-core. */
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { openBlobs } from '../../appliance/journal/blobs.js';
import { playbook } from '../../skills/stig/reports/export/ansible.js';
import { bashScript } from '../../skills/stig/reports/export/bash.js';
import { exportOf } from '../skills/stig/reports/export/proven.js';
import { ansible, carryPythonIn, lint } from '../vm/ansible.js';
import { Lab } from '../vm/lab.js';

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
  'new/folder/site': 'logs.test\n',
  told: 'logs.test\n',
  spaced: '1\n2\n',
  'pam.d/auth': PAM[1],
};

const at = (name) => join('/srv/host', name);

function hardeningIn(home: string) {
  const blobs = openBlobs(join(home, 'blobs'));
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
    [[{ step: 'shell', script: `echo {{site.log_server}} >>${at('told')}\n` }]],
    [
      [{ step: 'write_file', path: at('new/folder/site'), content: '{{site.log_server}}', mode: '0644' }],
      ['new', 'new/folder'].map((name) => ({ path: at(name), after: { type: 'd', mode: '755', owner: '', link: '' } })),
    ],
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
  const changes = plans.map(([steps, files = []], n) => ({
    item: { name: `r${n}`.padEnd(70, '_'), title: JINJA },
    origin: 'model',
    body: { kind: 'steps', steps },
    applied: { undo: blobs.put(Buffer.from(JSON.stringify({ version: 1, files, others: [] }))) },
  }));
  const subject = { label: JINJA, system: { id: 'other', version: '1' }, facts: {} };
  return exportOf(changes, { subject, blobs }).hardening;
}

let lab: Lab;
let hardening;
beforeAll(async () => {
  lab = await Lab.up('container');
  await carryPythonIn(lab);
  hardening = hardeningIn(lab.folder);
  lab.write('harden.yml', playbook(hardening));
});
afterAll(() => lab?.close());

const put = (name, text) => lab.cli(['lab', 'ssh', `umask 022; cat >${at(name)}`], text);
const times = () => lab.ssh(`find ${at('')} -printf '%p %C@\\n'`);

async function startAfresh() {
  await lab.ssh(`rm -rf ${at('')} /var/lib/stigwright-export /run/stigwright-reboot-due; mkdir -p ${at('pam.d')}`);
  for (const [name, text] of Object.entries(BEFORE)) await put(name, text);
}

/** Each returns all that was printed, and whether it succeeded. */
const FORMATS = {
  async ansible(value, anySystem, ...flags) {
    const variables = JSON.stringify({ stigwright_log_server: value, stigwright_any_system: anySystem });
    const output = await ansible(lab, '-e', variables, ...flags);
    return `${output}${/ unreachable=0 +failed=0 /.test(output) ? 'succeeded' : 'failed'}`;
  },
  async bash(value, anySystem) {
    const command = `STIGWRIGHT_LOG_SERVER="${value}" bash -s -- ${anySystem ? '--any-system' : ''}`;
    const { code, stdout, stderr } = await lab.cli(['lab', 'ssh', command], bashScript(hardening));
    return `${stdout}${stderr}${code === 0 ? 'succeeded' : 'failed'}`;
  },
};

it.each(Object.keys(FORMATS))('%s makes each kind of edit once, and keeps text as text', async (format) => {
  await startAfresh();
  const apply = (value = 'logs.test', anySystem = true) => FORMATS[format](value, anySystem);

  expect(await apply('logs.test', false)).toMatch(/were proven on other 1[^]*failed$/);
  expect(await apply("a'; b")).toMatch(/Set stigwright_log_server to[^]*failed$/i);
  await put('pam.d/auth', 'another stack\n');
  expect(await apply()).toMatch(/the file that this change was proven on[^]*failed$/);
  expect(await lab.ssh(`cat ${at('pam.d/auth')}`)).toBe('another stack\n');
  await put('pam.d/auth', PAM[0]);
  expect(await apply()).toMatch(/only at a reboot[^]*succeeded$/);

  const applied = await times();
  expect(await apply()).toMatch(/changed=0\s[^]*succeeded$/);
  expect(await times()).toBe(applied);
  const texts = await lab.ssh(`for name in ${Object.keys(AFTER).map(at).join(' ')}; do base64 -w0 $name; echo; done`);
  expect(
    texts
      .trimEnd()
      .split('\n')
      .map((text) => Buffer.from(text, 'base64').toString()),
  ).toEqual(Object.values(AFTER));
  expect(await lab.ssh(`stat -c %a ${at('tool')} ${at('new/folder')}`)).toBe('600\n755\n');
});

it("Ansible's check mode changes nothing, and tells the scripts that would run", async () => {
  await startAfresh();
  const scriptsDue = async () => {
    const output = await FORMATS.ansible('logs.test', true, '--check');
    expect(output).toMatch(/succeeded$/);
    return output.match(/^TASK .*Run the script.*\nchanged/gm).length;
  };
  const before = await times();
  expect(await scriptsDue()).toBe(5);
  expect(await times()).toBe(before);
  await FORMATS.ansible('logs.test', true);
  // The one that found nothing to do has left no stamp.
  expect(await scriptsDue()).toBe(1);
});

it('passes ansible-lint', () => {
  expect(lint(lab.folder)).toEqual(['', 0]);
});
