import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { isScalar, parseDocument, visit } from 'yaml';
import { collect } from '../../../../../appliance/changes/collect.js';
import { rollback, undo } from '../../../../../appliance/loop/undo.js';
import { playbook } from '../../../../../skills/stig/reports/export/ansible.js';
import { bashScript } from '../../../../../skills/stig/reports/export/bash.js';
import { compose } from '../../../../../skills/stig/reports/export/compose.js';
import { followUpsOf } from '../../../../../skills/stig/reports/export/hardening.js';
import { never, world } from '../../../../appliance/loop/helpers.js';
import { change, good } from '../../../../appliance/loop/world.js';
import { exportOf } from './proven.js';

const setOf = ({ journal }) => collect(1, journal.state, {}, journal.entries());

/** The rules with a change, those that need none, and those that are left out. */
function standing(w) {
  const set = setOf(w);
  const state = structuredClone(w.journal.state);
  // The toy skill's changes are no scripts, and it keeps no record of files.
  for (const attempt of state.attempts.values()) {
    attempt.change = { text: '', body: { kind: 'script', script: 'true' } };
    if (attempt.applied) attempt.applied.undo = undefined;
  }
  const { hardening, warnings } = compose(set, { state }, {});
  const names = (rules) => rules.map(({ tags, title }) => tags.at(-1) + (title.includes('undid') ? ' again' : ''));
  return [
    names(hardening.rules.filter(({ notice }) => !notice)).join(),
    names(hardening.rules.filter(({ notice }) => notice)).join(),
    warnings.map((warning) => warning.split(' is left out')[0]).join(),
  ];
}

test('only what is proven and still stands is exported, in the order of application', async () => {
  const w = world([
    { id: 'late', stage: 2, upstream: good('late', { free: 'ok' }) },
    { id: 'early', upstream: good('early') },
    { id: 'free', stage: 3 },
    { id: 'undone', upstream: good('undone') },
    { id: 'failed', upstream: change({ failed: 'wrong' }) },
    { id: 'drifts', upstream: good('drifts') },
    { id: 'victim', passing: true, upstream: good('victim') },
    { id: 'harmful', stage: 1, upstream: good('harmful', { victim: 'broken' }) },
  ]);
  await w.run({ noModel: true });
  await undo(w.parts(), 'undone', 'kim', never);
  expect(standing(w)).toEqual(['early,drifts,harmful,victim again,late', 'free', '']);

  Object.assign(w.target.values, { early: 'drifted', drifts: 'drifted' });
  await w.run({ noModel: true, only: ['early'] });
  expect(standing(w)).toEqual(['early,harmful,victim again,late', 'free', 'drifts']);
});

test('a run that was rolled back leaves nothing, not even its repairs', async () => {
  const w = world([
    { id: 'victim', passing: true, upstream: good('victim') },
    { id: 'harmful', upstream: good('harmful', { victim: 'broken' }) },
  ]);
  await w.run();
  await rollback(w.parts(), 'kim', never);
  expect(setOf(w).entries).toEqual([]);
  expect(() => standing(w)).toThrow('nothing to export');
});

const NASTY = `{{ lookup('pipe', 'id') }} {% if %} '; touch x; ' \u0085\u007f`;

/** The export of a journal in which these changes were proven. */
function exported(...changes) {
  const subject = {
    label: NASTY,
    system: { id: 'debian', version: '12.1' },
    facts: { system: 'a\nb: c', 'package manager': 'apt' },
  };
  const proven = changes.map(({ origin, applied, ...body }, at) => ({
    ...{ origin, applied, body },
    item: { title: `${NASTY}\n- x`, facts: { 'STIG ID': [`ID-${at}`, NASTY] } },
  }));
  return exportOf(proven, { subject, site: { log_server: 'new.test' } });
}

test('no text of the target is read as Jinja or as shell, and site values and secrets are variables', () => {
  const { hardening } = exported(
    { kind: 'script', script: `var_audispd_remote_server='old.test'\necho ${NASTY}` },
    { kind: 'script', script: 'echo new.test', origin: 'operator' },
    { kind: 'file', path: '/secret.sh', digest: '', origin: 'operator' },
    {
      kind: 'steps',
      steps: [
        { step: 'set_line', path: '/etc/{{ a }}', line: `${NASTY} {{site.time_server}}` },
        { step: 'write_file', path: '/etc/systemd/system/{{ b }}', content: NASTY, mode: '644' },
        { step: 'permissions', paths: ['/{{ c }}'], mode: '640' },
      ],
    },
  );
  expect(hardening.system).toBe('debian 12');
  expect(hardening.variables.map(({ name }) => name)).toEqual(['log_server', 'time_server', 'fix_r2']);
  const [yaml, bash] = [playbook(hardening), bashScript(hardening)];
  expect(yaml + bash).not.toMatch(/(old|new)\.test/);
  expect(yaml).not.toMatch(/[\x7f\x85]/);

  const document = parseDocument(yaml, { version: '1.1' });
  const templates = [];
  visit(document, (_, node) => {
    if (isScalar(node) && node.tag !== '!unsafe' && /\{[{%#]/.test(String(node.value))) templates.push(node.value);
  });
  const variables = String.raw`stigwright_[\w[\]]+( ~ stigwright_[\w[\]]+)*`;
  const ours = new RegExp(
    String.raw`^\{\{ (item|ansible_check_mode|${variables}( \| join \| string)?) \}\}$|^[\w/-]+\{\{ \(${variables}\) \| hash\('sha256'\) \}\}$`,
  );
  expect(templates.filter((text) => !ours.test(text))).toEqual([]);
  const [{ vars }] = document.toJS();
  const whole = (_, value) =>
    vars[/^\{\{ (\w+) \| join/.exec(typeof value === 'string' ? value : '')?.[1]]?.join('') ?? value;
  const [{ tasks }] = JSON.parse(JSON.stringify(document.toJS()), whole);
  expect(tasks.map(({ tags }) => tags.join())).toEqual(['ID-0,r0', 'ID-1,r1', 'ID-2,r2', 'ID-3,r3']);
  expect(tasks[0].block[0]).toMatchObject({
    no_log: true,
    vars: { stigwright_text: [expect.any(String), `'\necho ${NASTY}`] },
  });
  expect(tasks[3].block[1]['ansible.builtin.copy']).toMatchObject({ content: `${NASTY}\n`, mode: '0644' });
  execFileSync('bash', ['-n'], { input: bash });
  expect(bash).toContain(String.raw`'\''; touch x; '\''`);
});

test("text that begins with a tab is quoted, since Ansible's parser refuses it as a block", () => {
  expect(playbook(exported({ kind: 'script', script: '\ta\nb' }).hardening)).toContain(String.raw`!unsafe "\ta\n"`);
});

test.each([
  { status: 'error', output: 'Run:\nRun:\n[Exit code 9.]', exitCode: 3, stepsBegun: 1 },
  // As release 0.1.0 wrote it.
  { status: 'error', output: 'Run:\nThe step failed.\n[Exit code 3.]' },
])('a change that passed despite an error is exported as far as it ran: %j', (applied) => {
  const steps = ['exit 3', 'echo never'].map((script) => ({ step: 'shell', script }));
  const { hardening, warnings } = exported({ kind: 'steps', steps, applied });
  expect(hardening.rules[0].steps).toMatchObject([{ script: 'exit 3', accepted: 3 }]);
  expect(warnings).toEqual([expect.stringContaining('ended in an error')]);
});

test('a file is regenerated before it is loaded, whichever rule first needed each', () => {
  const steps = [{ step: 'set_line', path: '/etc/audit/rules.d/a.rules', line: '-w /etc/a -p wa' }];
  const applied = { resources: ['file:/etc/audit/rules.d/a.rules'] };
  const restart = { step: 'service', name: 'auditd.service', state: 'restarted' };
  const { hardening } = exported(
    { kind: 'script', script: 'true', applied },
    { kind: 'steps', steps: [...steps, restart] },
  );
  expect(
    followUpsOf(hardening)
      .map(({ name }) => name)
      .slice(-2),
  ).toEqual(['Restart auditd', 'Load the audit configuration']);
});
