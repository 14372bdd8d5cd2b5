import { describe, expect, it } from 'vitest';
import { Planner } from '../../../../skills/stig/fix/planner.js';
import { sketch } from '../../../../skills/stig/scap/oval/sketch.js';
import { StigQueue } from '../../../../skills/stig/queue.js';
import { and, check, lines, or, ovalTest, results } from '../scap/oval/build.js';
import { tableGuest } from './guest.js';

const signal = new AbortController().signal;
const CONF = '/etc/app.conf';
const setLine = (line, path = CONF) => ({ step: 'set_line', path, line });

function missing(path, pattern, state = '') {
  return {
    check: check(and('t'), ovalTest('t', 'textfilecontent54', lines(path, pattern), state)),
    results: results(false, { t: false }, { 't.o': [] }),
  };
}

const retries = missing(
  CONF,
  '^retries\\s*=\\s*(\\d+)$',
  '<subexpression datatype="int" operation="less than or equal">3</subexpression>',
);

async function briefed(
  { check, results },
  description,
  { files, links, site = {}, notInEffect = [], ...options } = {},
) {
  const rule = { id: 'r', title: 'A rule', description, fixText: '', values: {}, checks: [check] };
  const guest = tableGuest(files, { links });
  const planner = new Planner({ guest, siteValues: () => site, system: () => 'Linux', ...options });
  const again = (tries = 0) => planner.brief(rule, { results, notInEffect }, signal, tries);
  const brief = await again();
  const review = (...steps) => planner.review(brief.forReview, { steps });
  return { brief, again, review, planner, rule };
}

describe('a setting in a section, which drop-ins may hold too', () => {
  const everywhere = '<filepath operation="pattern match">^/etc/app/(app|conf\\.d/.+)\\.conf$</filepath>';
  const expiry = ovalTest(
    't',
    'textfilecontent54',
    lines(everywhere, '^\\s*\\[login](?:[^\\n\\[]*\\n+)+?\\s*expiry\\s*=\\s*(\\d+)$'),
    '<subexpression>1</subexpression>',
    'check="all"',
  );
  const off = ovalTest(
    'off',
    'textfilecontent54',
    lines(everywhere, '^cache\\s*=\\s*(\\w+)$'),
    '<subexpression>no</subexpression>',
  );
  const text = 'Nothing is needed where cache is off. In /etc/app/app.conf:\n[login]\nexpiry = 1';
  const OWN = '[cache]\nexpiry = 30\ncache = yes\n[login]\nexpiry = 30\n';

  it.each([[['a']], [['a', 'b']]])(
    'is corrected in that section of %j, and nothing is turned off instead',
    async (names) => {
      const paths = names.map((name) => `/etc/app/conf.d/${name}.conf`);
      const found = (subexpression) => paths.map((filepath) => ({ filepath, subexpression }));
      const { brief, review } = await briefed(
        {
          check: check(or('t', 'off'), expiry + off),
          results: results(false, { t: false, off: false }, { 't.o': found('30'), 'off.o': found('yes') }),
        },
        text,
        { files: Object.fromEntries(paths.map((path) => [path, OWN])) },
      );
      const { change } = await review(...brief.derived.steps);
      expect(change.body.steps).toEqual(paths.map((path) => ({ ...setLine('expiry = 1', path), section: 'login' })));
    },
  );
});

it.each([
  ['/etc/systemd/system/old.target', '/dev/null', [{ step: 'service', name: 'old.target', state: 'masked' }]],
  ['/etc/systemd/system/default.target', '/usr/lib/systemd/system/multi-user.target', undefined],
  ['/etc/app.conf', '/dev/null', undefined],
])('derives a mask only from a link that is one: %s to %s', async (path, target, steps) => {
  const link = ovalTest('t', 'symlink', `<filepath>${path}</filepath>`, `<canonical_path>${target}</canonical_path>`);
  const { brief } = await briefed(
    { check: check(and('t'), link), results: results(false, { t: false }, { 't.o': [] }) },
    '',
  );
  expect(brief.derived?.steps).toEqual(steps);
});

describe('a check that accepts more than its rule means', () => {
  const idle = missing(
    CONF,
    '^IDLE=(\\d+)\\s*lock IDLE\\s*share IDLE$',
    '<subexpression datatype="int" operation="less than or equal">600</subexpression>',
  );
  const text = 'The file should read as follows:\nIDLE=600\nlock IDLE\nshare IDLE';
  const open = () => briefed(idle, text, { files: { [CONF]: 'other=1\n' } });

  it("is shown to the model by the rule's own lines, which pass", async () => {
    const { brief, review } = await open();
    expect(brief.task).toContain('needs lines like `IDLE=600\nlock IDLE\nshare IDLE`');
    const steps = ['IDLE=600', 'lock IDLE', 'share IDLE'].map((line) => setLine(line));
    const reviewed = await review(...steps);
    expect(reviewed).toHaveProperty('change');
    expect(await review(setLine('IDLE=600\nlock IDLE\n\nshare IDLE'))).toEqual(reviewed);
  });

  it('does not take a count of lines for a value', async () => {
    const pattern = '^IDLE=(\\d+)$';
    const once = `<local_variable id="count" datatype="int"><count><object_component object_ref="t.o" item_field="text"/></count></local_variable>
      ${ovalTest('once', 'variable', '<var_ref>count</var_ref>', '<value datatype="int" operation="less than or equal">1</value>')}`;
    const counted = {
      check: check(and('t', 'once'), ovalTest('t', 'textfilecontent54', lines(CONF, pattern)) + once),
      results: results(false, { t: false, once: true }, { 't.o': [], 'once.o': [{ value: '0' }] }),
    };
    const { brief, review } = await briefed(counted, text, { files: { [CONF]: 'other=1\n' } });
    expect(brief.task).not.toMatch(/IDLE=1\b|at most 1/);
    expect(await review(setLine('IDLE=1'))).toMatchObject({ refused: 'invalid' });
  });

  it.each([
    [['IDLE=600 lock IDLE share IDLE'], /lines of their own/],
    [['IDLE=1', 'lock IDLE', 'share IDLE'], /the number 1\. .*IDLE=600/],
  ])('does not let %j through', async (written, reason) => {
    const { review } = await open();
    const refusal = { refused: 'invalid', reason: expect.stringMatching(reason) };
    expect(await review(...written.map((line) => setLine(line)))).toEqual(refusal);
  });
});

describe('a rule that spells out its lines', () => {
  const RULES = '/etc/audit/rules.d/a.rules';
  const watch = (name) => `-w /etc/${name} -p wa`;
  const text = `Add the following lines to the file:\n${watch('one')}\n${watch('two')}\n${watch('unasked')}`;
  const either = {
    check: check(
      or('one', 'two'),
      ['one', 'two'].map((name) => ovalTest(name, 'textfilecontent54', lines(RULES, `^${watch(name)}$`))).join(''),
    ),
    results: results(false, { one: false, two: false }, { 'one.o': [], 'two.o': [] }),
  };

  it('gets each that its check looks for, though the check is content with one', async () => {
    const { review } = await briefed(either, text, { files: { [RULES]: '' } });
    const { change } = await review(setLine(watch('one'), RULES));
    expect(change.body.steps).toEqual([setLine(watch('one'), RULES), setLine(watch('two'), RULES)]);
  });

  it.each([
    ['has them written in place of a long script', 5000, either, text, true],
    ['keeps a short script', 100, either, text, false],
    ['keeps a long script for a line that would replace another', 5000, retries, 'Add this line:\nretries=3', false],
  ])('%s', async (_, length, problem, description, expected) => {
    const { planner, rule } = await briefed(problem, description, { files: { [RULES]: '', [CONF]: 'other=1\n' } });
    const queue = new StigQueue({
      planner,
      catalogue: { items: [], rule: () => ({ ...rule, fix: { script: ':'.repeat(length) } }) },
      cures: { of: () => [] },
      decisions: { exception: () => undefined },
      grader: {
        gather: async () => {},
        evidenceFor: async () => ({ results: problem.results, notInEffect: [] }),
      },
      redactor: { text: (plain) => plain },
    });
    expect((await queue.brief('r', signal)).derived).toBeDefined();
    expect((await queue.shortcut('r', signal)) !== undefined).toBe(expected);
  });
});

describe('a brief', () => {
  it('reads the guest again only once it has changed', async () => {
    const files = { [CONF]: 'retries=x\n' };
    const { again, planner } = await briefed(retries, '', { files });
    files[CONF] = 'retries=y\n';
    expect((await again()).task).toContain('retries=x');
    planner.notice();
    expect((await again()).task).toContain('retries=y');
  });

  it('is what its plans are judged against, whichever brief came after it', async () => {
    const files = { [CONF]: 'other = 1\n' };
    const { again, planner, review } = await briefed(retries, '', { files });
    files[CONF] = 'other=1\n';
    planner.notice();
    const later = planner.review((await again()).forReview, { steps: [setLine('retries=2')] });
    expect([review(setLine('retries=2')), later].map(({ change }) => change.body.steps[0].line)).toEqual([
      'retries = 2',
      'retries=2',
    ]);
  });

  it('says what line is wanted, and lets the model write only that', async () => {
    const { brief } = await briefed(retries, 'Limit the retries.', { files: { [CONF]: 'other=1\nretries=x\n' } });
    expect(brief.task).toContain('needs a line like `retries=3`, with a value of at most 3. It now has `retries=x`');
    expect(brief.task).not.toContain('other');
    expect(brief.plan.properties.steps).toMatchObject({
      maxItems: 1,
      items: { properties: { path: { const: CONF } } },
    });
    expect([brief.derived, brief.inspection]).toEqual([undefined, undefined]);
  });

  it('opens the whole grammar once the narrow one has led nowhere', async () => {
    const { again } = await briefed(retries, '');
    const { plan, inspection } = await again(3);
    expect(JSON.stringify(plan)).toContain('"shell"');
    expect(inspection).toBeDefined();
  });

  it('gives early plans little room for needless steps, and later ones more', async () => {
    const noStepFits = { ...retries, check: check(and('t'), ovalTest('t', 'uname', '', '')) };
    const { brief, again } = await briefed(noStepFits, '');
    expect([brief, await again(3)].map(({ plan }) => plan.properties.steps.maxItems)).toEqual([3, 12]);
  });
});

describe('derivation', () => {
  it('takes the one quoted line that passes', async () => {
    const { brief } = await briefed(retries, 'The default is as follows:\nretries=9\nChange it to be:\nretries=3');
    expect(brief.derived).toEqual({ steps: [setLine('retries=3')] });
  });

  it('leaves a choice between quoted lines to the model', async () => {
    const { brief } = await briefed(retries, 'retries=2\nretries=3');
    expect(brief.derived).toBeUndefined();
    expect(brief.plan.properties.steps.items.oneOf.map(({ properties }) => properties.line.const)).toEqual([
      'retries=2',
      'retries=3',
    ]);
  });

  it('makes no line out of a pattern that only looks for a word', async () => {
    expect((await briefed(missing(CONF, 'scan'), 'Run a scan.')).brief.derived).toBeUndefined();
  });

  it('puts a placeholder where the rule shows an example of a site value', async () => {
    const site = { hash: 'scheme.strong.0123456789abcdef' };
    const rule = missing(CONF, '^admin scheme\\.strong\\..+$');
    const { brief, review } = await briefed(rule, 'admin scheme.strong.LongString', { site });
    expect(brief.derived).toEqual({ steps: [setLine('admin {{site.hash}}')] });
    expect(JSON.stringify([{ ...brief, forReview: undefined }, await review(...brief.derived.steps)])).not.toContain(
      '0123456789',
    );
    expect((await review(setLine('admin scheme.strong.LongString'))).reason).toContain('{{site.hash}}');
  });

  it("fits the rule's cron line to the table in which it passes", async () => {
    const own = '/var/spool/cron/crontabs/root';
    const tests = [
      ovalTest('a', 'textfilecontent54', lines('/etc/crontab', 'never')),
      ovalTest('b', 'textfilecontent54', lines(own, 'scan')),
    ];
    const rule = {
      check: check(or('a', 'b'), tests.join('')),
      results: results(false, { a: false, b: false }, { 'a.o': [], 'b.o': [] }),
    };
    const { brief, review } = await briefed(rule, '0 4 * * * root /bin/scan --all');
    expect(brief.derived).toEqual({ steps: [setLine('0 4 * * * /bin/scan --all', own)] });
    expect((await review(setLine('0 4 * * * root /bin/scan --all', own))).reason).toContain('takes no user name');
    expect((await review(setLine('0 4 * * * /bin/scan', own))).reason).toContain('--all');
  });

  it('writes the PAM lines that a pattern gives in full, around those that are there', async () => {
    const path = '/etc/pam.d/login';
    const rule = missing(path, '^auth\\s+required\\s+pam_gate\\.so[\\s\\S]*^auth.*pam_unix\\.so');
    const { brief } = await briefed(rule, 'Use pam_gate.', { files: { [path]: 'auth required pam_unix.so\n' } });
    expect(brief.derived).toEqual({ steps: [setLine('auth required pam_gate.so', path)] });
  });

  it('asks the model only for the part that is open, and adds the rest', async () => {
    const tests =
      ovalTest('p', 'rpminfo', '<name>app</name>') + ovalTest('t', 'textfilecontent54', lines(CONF, '^key \\w+$'));
    const rule = {
      check: check(and('t', 'p'), tests),
      results: results(false, { p: false, t: false }, { 'p.o': [], 't.o': [] }),
    };
    const { brief, review } = await briefed(rule, '');
    expect(JSON.stringify(brief.plan)).not.toContain('package');
    expect((await review(setLine('key a'))).change.text).toBe(`Package app: installed\nIn ${CONF}, set: key a`);
  });

  it('takes away only the permission bits that the check forbids', async () => {
    const object =
      '<path>/var/log</path><filename operation="pattern match">.</filename><filter action="exclude">s</filter>';
    const state =
      '<file_state id="s"><gwrite datatype="boolean">false</gwrite><oread datatype="boolean">false</oread></file_state>';
    const items = ['a', 'b'].map((filename) => ({
      filepath: `/var/log/${filename}`,
      path: '/var/log',
      filename,
      uread: true,
      gwrite: true,
      oread: true,
    }));
    const rule = {
      check: check(and('t'), ovalTest('t', 'file', object, '', 'check_existence="none_exist"') + state),
      results: results(false, { t: false }, { 't.o': items }),
    };
    const { brief, review } = await briefed(rule, '');
    const applied = async (step) => (await review(step)).change.body.steps[0];
    expect(await applied(brief.derived.steps[0])).toEqual({
      step: 'permissions',
      paths: ['/var/log/a', '/var/log/b'],
      mode: 'g-w,o-r',
    });
    expect((await applied({ step: 'permissions', paths: ['/var/log/a and 1 more'], mode: '0640' })).mode).toBe(
      'u-x,g-wx,o-rwx',
    );
  });

  it('corrects the file that overrides a setting which the scanner passes', async () => {
    const rule = { ...retries, results: results(true, { t: true }, { 't.o': [{ filepath: CONF, subexpression: 3 }] }) };
    const files = { [CONF]: 'retries=3\n', '/etc/app.d/x': 'Retries = 9\n' };
    const { brief, review } = await briefed(rule, 'retries=3', {
      files,
      notInEffect: [{ text: 'It is 9, set in /etc/app.d/x.', paths: ['/etc/app.d/x'] }],
    });
    expect((await review(...brief.derived.steps)).change.body.steps).toContainEqual({
      ...setLine('retries=3', '/etc/app.d/x'),
      replace: 'Retries = 9',
    });
  });
});

describe('a review', () => {
  it('accepts a plan that passes, spaced like the rest of the file', async () => {
    const { review } = await briefed(retries, '', { files: { [CONF]: 'other = 1\n' } });
    expect(await review(setLine('retries=2'))).toEqual({
      change: { text: `In ${CONF}, set: retries = 2`, body: { kind: 'steps', steps: [setLine('retries = 2')] } },
    });
  });

  it.each([
    [setLine('retries=7'), 'futile', '7'],
    [setLine('retries=3', '/etc/other.conf'), 'futile', CONF],
    [setLine('retries=<value>'), 'invalid', 'write the real line'],
    [setLine('# retries=3'), 'invalid', 'comment'],
    [setLine('if a; then\nb\nfi'), 'invalid', 'one line'],
    [{ ...setLine('a\nb'), replace: 'other=1' }, 'invalid', 'one line'],
    [setLine('a', '/etc/../run/a'), 'invalid', '".."'],
    [{ step: 'write_file', path: CONF, content: 'retries=3', mode: '0644' }, 'invalid', 'would lose'],
    [{ step: 'shell', script: 'reboot' }, 'banned', 'restarts'],
    [null, 'invalid', 'steps.0'],
  ])('sends back %j as %s', async (step, refused, why) => {
    const { review } = await briefed(retries, '', { files: { [CONF]: 'other=1\n' } });
    expect(await review(step)).toEqual({ refused, reason: expect.stringContaining(why) });
  });

  it("accepts as a job that the check cannot see into only one that does the site's work", async () => {
    const path = '/etc/cron.weekly/job';
    const job = (content) => ({ step: 'write_file', path, content, mode: '0755' });
    const without = await briefed(missing(path, '^.*$'), 'A job must ship the logs.');
    for (const content of ['x', '#!/bin/sh\necho done', '#!/bin/sh\ncp /a /b']) {
      expect((await without.review(job(content))).refused).toBe('invalid');
    }
    const { brief } = await briefed(missing(path, '^.*$'), '', { site: { ship_command: 'ship --all | tee /a' } });
    expect(brief.derived).toEqual({ steps: [job('#!/bin/sh\n{{site.ship_command}}')] });
  });
});

describe('inspection', () => {
  const files = { '/etc/shadow': 'root:x', '/home/a/notes': 'x', [CONF]: '# note\nmode=1\npassword = hunter22\n' };
  const look = async (request) =>
    (await briefed(retries, '', { files, links: { '/etc/link': '/etc/shadow' } })).planner.inspect(request, signal);

  it('shows settings without comments or secrets', async () => {
    expect(await look({ look: 'file', at: CONF })).toBe('mode=1\npassword = [redacted]');
  });

  it.each(['/etc/shadow', '/etc/link', '/etc/../home/a/notes', '/etc/ssh/ssh_host_rsa_key'])(
    'does not show %s',
    async (at) => {
      expect(await look({ look: 'file', at })).toContain('is not shown');
    },
  );

  it('answers a malformed request in words', async () => {
    expect(await look({ look: 'package', at: 'a; b' })).toContain('Ask with');
  });
});

it.each([
  ['^[ \\t]*(?i)Banner(?-i)[ \\t]+(.+?)[ \\t]*(?:$|#)', '/b', ['Banner /b']],
  ['^\\s*deny\\s*perm\\s*=\\s*(\\d+)\\s*(#.*)?$', undefined, ['deny perm=<value>']],
  ['^install\\s+a\\s+(/bin/false|/bin/true)$', undefined, ['install a /bin/false', 'install a /bin/true']],
  ['^\\[pam](?:[^\\n\\[]*\\n+)+?\\s*days\\s*=\\s*(\\d+)', '1', ['[pam]\ndays=1']],
])('sketches %s', (pattern, value, expected) => {
  expect(sketch(pattern, value)).toEqual(expected);
});

describe('a main configuration file that does not exist', () => {
  const path = '/etc/app/app.conf';
  const write = (content) => ({ step: 'write_file', path, content, mode: '0644' });

  it.each([
    ['one line', 'invalid', [setLine('mapper=on', path)]],
    [
      'one line and a mode',
      'invalid',
      [setLine('mapper=on', path), { step: 'permissions', paths: [path], mode: '644' }],
    ],
    ['a file of one line', 'invalid', [write('# Settings\nmapper=on\n')]],
    ['a whole file', undefined, [write('module=x\nmapper=on\n')]],
    ['its package', undefined, [{ step: 'package', name: 'app', state: 'installed' }, setLine('mapper=on', path)]],
  ])('made by %s is refused as %s', async (_, refused, steps) => {
    const { review } = await briefed(missing(path, '^mapper=on$'), 'Verify the mapper.');
    expect((await review(...steps)).refused).toBe(refused);
  });
});

describe('the account databases', () => {
  it('are not written by a typed step, though review has not read them', async () => {
    const { review } = await briefed(retries, '');
    const overwrite = { step: 'write_file', path: '/etc/group', content: 'syslog:x:4:', mode: '0644' };
    expect((await review(setLine('retries=3'), overwrite)).reason).toContain('groupadd');
  });
});
