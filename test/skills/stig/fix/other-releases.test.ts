import { describe, expect, it } from 'vitest';
import { Planner } from '../../../../skills/stig/fix/planner.js';
import { Catalogue } from '../../../../skills/stig/fix/rules/catalogue.js';
import { Decisions } from '../../../../skills/stig/fix/rules/decisions.js';
import { judge } from '../../../../skills/stig/grading/judge.js';
import { StigQueue } from '../../../../skills/stig/queue.js';
import { loadContent } from '../../../../skills/stig/scap/content/load.js';
import { leftOff } from '../../../../skills/stig/subsystems/services/left-off.js';
import { appraiseWords } from '../../../../skills/stig/undo/appraise.js';
import { STREAM, saved, tailoringOf } from '../scap/content/files.js';
import { passed, viewWith } from '../subsystems/view.js';
import { and, check, lines, or, ovalTest, results } from '../scap/oval/build.js';
import { tableGuest } from './guest.js';
import { oneTest, ruleOf } from './rules/rule.js';

const signal = new AbortController().signal;
const awaited = (rule) =>
  new Decisions({ site: {}, waivers: [], accept_warnings: [] }, [rule], () => false).awaited(rule);

/** What the queue makes of a rule without a fix, whose check finds nothing in the file. */
async function planned(description, path, pattern, text, state = '') {
  const rule = ruleOf('r', { description, checks: [oneTest('textfilecontent54', lines(path, pattern), state)] });
  const evidence = { results: results(false, { t: false }, { 't.o': [] }), notInEffect: [] };
  const queue = new StigQueue({
    catalogue: new Catalogue({ rules: [rule] }),
    decisions: new Decisions({ site: {}, waivers: [], accept_warnings: [] }, [rule], () => false),
    planner: new Planner({ guest: tableGuest({ [path]: text }), siteValues: () => ({}), system: () => 'Linux' }),
    grader: { evidenceFor: async () => evidence },
    operatorFixes: new Map(),
    lacks: { obstacleTo() {} },
    abilities: { lackFor() {} },
    applicability: { passesOver: () => false },
    inventory: { refresh() {}, paths: () => [], text() {}, value() {}, file() {}, all: () => new Map() },
    config: { ssh: {}, site: {} },
    cures: { add() {} },
  });
  return { obstacle: await queue.obstacle('r', signal), steps: (await queue.brief('r', signal)).derived?.steps };
}

describe('a line that a rule quotes', () => {
  it.each([
    ['%admins ALL=(ALL) NOEXEC: ALL', '^%\\w+ .*NOEXEC', 'admins'],
    ['alice ALL=(ALL) NOEXEC: ALL', '^\\w+ .*NOEXEC', 'alice'],
    ['relay logs.agency.mil', '^relay \\S+', 'logs.agency.mil'],
    ['run_as_user = alice', '^run_as_user = \\w+', 'alice'],
    ['keys /opt/their/keys', '^keys \\S+', '/opt/their/keys'],
    ["greeting='APPROVED_TEXT'", "^greeting='.+'", 'APPROVED_TEXT'],
  ])('waits for a person where it is %s, unless the server has that name', async (line, pattern, name) => {
    const plan = (text) => planned(`Add this line:\n${line}`, '/etc/app.conf', pattern, text);
    expect(await plan(`# ${name}\n`)).toEqual({
      obstacle: expect.objectContaining({
        state: 'WAITING_FOR_OPERATOR',
        reason: expect.stringContaining(`that ${name} is`),
      }),
    });
    expect(await plan(`also ${name}\n`)).toEqual({ steps: [expect.objectContaining({ line })] });
  });

  it.each([
    ['keys /opt/app/keys', '^keys /opt/app/keys$'],
    ['checker /usr/bin/check', '^checker \\S+'],
    ['log /var/log/app', '^log \\S+'],
    ['policy = strict,signed', '^policy = .*signed'],
  ])('is used where it is %s', async (line, pattern) => {
    const { steps } = await planned(`Add this line:\n${line}`, '/etc/app.conf', pattern, '');
    expect(steps).toMatchObject([{ line }]);
  });

  it('is refused from the model too', async () => {
    const line = 'relay logs.agency.mil';
    const rule = ruleOf('r', {
      description: line,
      checks: [oneTest('textfilecontent54', lines('/etc/a', '^relay \\S+'))],
    });
    const planner = new Planner({ guest: tableGuest({ '/etc/a': '' }), siteValues: () => ({}), system: () => 'Linux' });
    const { forReview } = await planner.brief(rule, { results: [], notInEffect: [] }, signal);
    const review = planner.review(forReview, { steps: [{ step: 'set_line', path: '/etc/a', line }] });
    expect(review).toMatchObject({ refused: 'invalid', reason: expect.stringContaining('Nothing says') });
  });

  it('loses the full stop of its sentence', async () => {
    const { steps } = await planned('Add this line:\nload strict.so.', '/etc/app.conf', '^load strict\\.so', '');
    expect(steps).toMatchObject([{ line: 'load strict.so' }]);
  });

  it("does not take the place of the server's own list", async () => {
    const { steps } = await planned(
      'For example:\n[main]\nservices = sudo, pam',
      '/etc/app.conf',
      '^\\s*\\[main\\](?:[^\\n\\[]*\\n+)+?\\s*services\\s*=[ \\t]*(.*)$',
      '[main]\nservices = nss\n',
      '<subexpression operation="pattern match">^.*pam.*$</subexpression>',
    );
    expect(steps).toMatchObject([{ section: 'main', line: 'services = nss,pam' }]);
  });

  it('goes into the section with its like, where the check takes any, and waits where there is none', async () => {
    const pattern = '^\\s*\\[[^\\n\\[\\]]+\\](?:[^\\n\\[]*\\n+)+?\\s*ldap_cert\\s*=\\s*binary$';
    const plan = (text) => planned('Add this line:\nldap_cert=binary', '/etc/app.conf', pattern, text);
    expect((await plan('[main]\na = 1\n[domain/x]\nldap_uri = u\n')).steps).toMatchObject([{ section: 'domain/x' }]);
    expect((await plan('[main]\na = 1\n')).obstacle.reason).toContain('nothing says in which');
  });
});

describe('a rule, whatever its name and its words', () => {
  const accounts = '<password_object id="all"><username operation="pattern match">.*</username></password_object>';
  const ids = '<object_component object_ref="all" item_field="user_id"/>';
  const equalsIds = 'datatype="int" var_ref="ids"';

  it.each([
    ['install:partitioning', oneTest('partition', '<mount_point>/srv</mount_point>')],
    [undefined, oneTest('partition', '<mount_point>/dev/shm</mount_point>')],
    [undefined, oneTest('partition', '<mount_point>/srv</mount_point>', '<mount_options>nodev</mount_options>')],
    ['install:fips-mode', oneTest('sysctl', '<name>crypto.fips_enabled</name>', '<value>1</value>')],
    ['install:disk-encryption', oneTest('textfilecontent54', lines('/etc/crypttab', '^\\w'))],
    [
      'judgement:shared-ids',
      check(
        and('t'),
        `${ovalTest('t', 'variable', '<var_ref>n</var_ref>', `<value ${equalsIds}/>`)}${accounts}
        <local_variable id="n"><count>${ids}</count></local_variable>
        <local_variable id="ids"><count><unique>${ids}</unique></count></local_variable>`,
      ),
    ],
    [
      'judgement:unowned-files',
      check(
        and('t'),
        `${ovalTest('t', 'file', '<behaviors recurse_direction="down"/><path>/</path><filename operation="pattern match">.</filename><filter>s</filter>', '', 'check_existence="none_exist"')}
        ${accounts}<file_state id="s"><user_id ${equalsIds}/></file_state><local_variable id="ids">${ids}</local_variable>`,
      ),
    ],
  ])('waits for %s by what its check reads', (key, one) => {
    expect(awaited(ruleOf('r', { checks: [one] }))?.key).toBe(key);
  });

  it('is fixed by its script, though its text mentions what only a new install can do', () => {
    expect(
      awaited(ruleOf('r', { description: 'Logs on a separate partition…', fix: { script: 'true' } })),
    ).toBeUndefined();
  });

  it("waits where a value names a machine of the content's choosing", () => {
    const keyFor = (values) => awaited(ruleOf('r', { values }))?.key;
    expect(keyFor({ var_upload_url: 'remotelogserver' })).toBe('value:var_upload_url');
    expect(keyFor({ var_listen_address: 'localhost', var_max_servers: '4' })).toBeUndefined();
  });

  it('waits where its check is a script and it has no fix', () => {
    expect(awaited(ruleOf('r', { checkScript: 'true' })).wake).toContain('fixes/r.sh');
    expect(awaited(ruleOf('r', { checkScript: 'true', fix: { script: 'true' } }))).toBeUndefined();
  });

  const chosen = (id, state) => ovalTest(id, 'variable', '<var_ref>choice</var_ref>', state);
  const removedIf = (choice) =>
    check(
      or('other', and('gone', 'this')),
      `${ovalTest('gone', 'dpkginfo', '<name>ntp</name>', '', 'check_existence="none_exist"')}
      ${chosen('other', '<value>ntp</value>')}${chosen('this', '<value operation="not equal">ntp</value>')}
      <external_variable id="choice" datatype="string"/>`,
      { choice: [choice] },
    );

  it("wants a package gone only where the profile's choice says so", () => {
    const catalogueFor = (choice) => new Catalogue({ rules: [ruleOf('r', { checks: [removedIf(choice)] })] });
    expect(['chrony', 'ntp'].map((choice) => catalogueFor(choice).unwanted('ntp'))).toEqual([true, false]);
    expect(catalogueFor('chrony').items[0].stage).toBe(1);
  });

  it('takes no stage from a word in a value', () => {
    const allowed = check(
      and('t'),
      `${ovalTest('t', 'textfilecontent54', lines('/etc/passwd', '^(\\w+):'), '<subexpression operation="pattern match" var_ref="v"/>')}
      <external_variable id="v" datatype="string" comment="accounts"/>`,
      { v: ['root|fapolicyd'] },
    );
    expect(new Catalogue({ rules: [ruleOf('r', { checks: [allowed] })] }).items[0].stage).toBe(3);
  });
});

describe('a value that lets a selected rule off', () => {
  // The rule passes where the value is at most 60, and otherwise reads the system.
  const stream = STREAM.replace(
    '<criteria><criterion test_ref="oval:test:tst:1"/>',
    '<criteria operator="OR"><criterion test_ref="oval:test:tst:1"/><criterion test_ref="oval:test:tst:2"/>',
  )
    .replace(/<x:refine-value .*/, '')
    .replace('<x:value>90</x:value>', '<x:value selector="90">90</x:value><x:value>30</x:value>');

  it('takes the one choice that does not, and tells the scanner', async () => {
    const { rules, tailoring } = await loadContent({ file: saved(stream) });
    expect([rules[0].values.days, tailoring.toString()]).toEqual(['90', expect.stringContaining('>90<')]);
  });

  it('stays where somebody chose it', async () => {
    const tailoring = tailoringOf('<refine-value idref="days" selector="60"/>');
    expect((await loadContent({ file: saved(stream), tailoring })).rules[0].values.days).toBe('60');
  });
});

describe("the content's script", () => {
  it.each([
    ['disabled', [{ step: 'service', name: 'wait.service', state: 'disabled' }]],
    ['enabled', []],
  ])("for a unit's file leaves the unit %s", async (state, steps) => {
    const shown = `Id=wait.service\nActiveState=inactive\nUnitFileState=${state}`;
    const test = passed('/etc/systemd/system/wait.service', '');
    test.objects[0].entities[0].operation = 'equals';
    expect(await leftOff([test], viewWith({ answers: { 'systemctl show': shown } }))).toEqual(steps);
  });

  it('can be read where it replaces a quoted slash', () => {
    const script = String.raw`a=/x; b=\${a//$'/'/$'\/'}; echo "$b" >>/etc/app.conf`.replace('\\$', '$');
    expect(appraiseWords({ text: script, body: { kind: 'script', script } }).irreversible).toBeUndefined();
  });
});

it.each([
  ['tmpfs /dev/shm tmpfs nodev 0 0', false],
  ['tmpfs /tmp tmpfs nodev 0 0', true],
])('with "%s" in fstab, a reboot may give /tmp a file system: %s', async (line, expected) => {
  const rule = ruleOf('r', { checks: [oneTest('partition', '<mount_point>/tmp</mount_point>')] });
  const scan = { verdicts: new Map([['r', 'fail']]), oval: results(false, { t: false }, { 't.o': [] }) };
  expect((await judge(rule, scan, viewWith({ texts: { '/etc/fstab': line } }))).onlyRuntime).toBe(expected);
});

it('derives no plan to enable a unit that neither the guest nor the rule knows, where a line would do', async () => {
  const unit = ovalTest(
    'u',
    'systemdunitproperty',
    '<unit>checker.service</unit><property>ActiveState</property>',
    '<value>active</value>',
  );
  const line = ovalTest('t', 'textfilecontent54', lines('/etc/app.conf', '^nightly yes$'));
  const rule = ruleOf('r', { description: 'Add this line:\nnightly yes', checks: [check(or('u', 't'), unit + line)] });
  const evidence = { results: results(false, { u: false, t: false }, { 'u.o': [], 't.o': [] }), notInEffect: [] };
  const guest = tableGuest({ '/etc/app.conf': '' });
  const planner = new Planner({ guest, siteValues: () => ({}), system: () => 'Linux' });
  expect((await planner.brief(rule, evidence, signal)).derived.steps).toMatchObject([{ line: 'nightly yes' }]);
});
