import { describe, expect, it } from 'vitest';
import { rank, wordsToFind } from '../../../../skills/stig/fix/leads/leads.js';
import { partsOf } from '../../../../skills/stig/fix/leads/parts.js';
import { Planner } from '../../../../skills/stig/fix/planner.js';
import { editText } from '../../../../skills/stig/fix/steps/edit.js';
import { changeOf } from '../../../../skills/stig/subsystems/steps.js';
import { StigQueue } from '../../../../skills/stig/queue.js';
import { and, check, lines, ovalTest, results } from '../scap/oval/build.js';
import { tableGuest } from './guest.js';

const signal = new AbortController().signal;
const CONF = '/etc/app.conf';
const SCRIPT = '/usr/local/sbin/start';
const RESET = `sed -i 's/^retries.*/retries=9/' ${CONF}`;
const effects = [{ resource: `file:${CONF}`, diff: '--- a\n+++ b\n+# A comment\n+retries=3' }];
const OTHER = { step: 'set_line', path: '/etc/app.d/own.conf', line: 'retries=3' };
const late = { origin: 'upstream', applied: { effects }, late: true };

async function rebriefed(files, { faulty = '', ...options } = {}) {
  const rule = {
    ...{ id: 'r', title: 'A rule', description: 'Add:\nretries=3', fixText: '', values: {} },
    checks: [check(and('t'), ovalTest('t', 'textfilecontent54', lines(CONF, '^retries=3$')))],
  };
  const table = tableGuest({ [CONF]: 'other=1\n', ...files });
  const mentions = Object.entries(files).flatMap(([path, text]) => text.split('\n').map((line) => `${path}:${line}`));
  const stdout = Buffer.from(
    `== lines\n${mentions.join('\n')}\n== packaged\n== complaints\n== faulty\n${faulty}\n== end\n`,
  );
  const guest = { run: (command) => (command.script.includes('== lines') ? { stdout } : table.run(command)) };
  const planner = new Planner({ guest, siteValues: () => ({}), system: () => 'Linux', ...options });
  const evidence = { results: results(false, { t: false }, { 't.o': [] }), notInEffect: [] };
  const again = (...more) => planner.rebrief(rule, evidence, [late, ...more], signal);
  const brief = await again();
  const answer = (line, rewritten) =>
    planner.clearing(brief.forReview, { line_against_the_rule: line, rewrite_it_as: rewritten });
  return { brief, again, answer, planner, rule, evidence };
}

describe('the search for what else names a setting', () => {
  it('takes its words from the check and from what the failed fix wrote', () => {
    const guess = { origin: 'model', applied: { effects: [{ resource: 'file:/etc/guess' }] } };
    const sideEffects = {
      origin: 'derived',
      applied: { effects: [{ resource: 'module:a' }, { resource: 'sysctl:b.c' }] },
    };
    const words = wordsToFind([{ keywords: ['kernel.some_flag', 'yes', 'Include'] }], [late, guess, sideEffects]);
    expect(words).toEqual(['kernel.some_flag', 'kernel/some_flag', 'retries', CONF]);
  });

  it("puts the site's own files first, and leaves out common words, includes, copies and secrets", () => {
    const common = Array.from({ length: 20 }, (_, at) => ({ path: `/etc/${at}`, line: 'enable yes' }));
    const found = ['/etc/packaged', '/etc/own', '/etc/own.rpmsave', '/etc/private/own', '/usr/lib/program/own'];
    const all = [
      ...common,
      ...found.map((path) => ({ path, line: 'retries 9' })),
      ...['retries2', 'Include /etc/retries', '. /etc/retries'].map((line) => ({ path: '/etc/x', line })),
    ];
    const ranked = rank(all, ['enable', 'retries'], new Set(['/etc/packaged']));
    expect(ranked.map(({ path }) => path)).toEqual(['/etc/own', '/etc/packaged']);
  });

  it("counts a common word in the site's scripts, and a package's file as weak beside the site's", () => {
    const common = Array.from({ length: 20 }, (_, at) => ({ path: '/etc/app/rules', line: `app ${at}` }));
    const script = { path: SCRIPT, line: 'app disable' };
    const ordering = { path: '/etc/systemd/system/other.service', line: 'After=app.service' };
    expect(rank([...common, script, ordering], ['app'], new Set())).toEqual([script]);
    const shipped = { path: '/etc/packaged', line: 'app start' };
    const ranked = (onlyStrong) => rank([shipped, script], ['app'], new Set([shipped.path]), onlyStrong);
    expect([ranked(false), ranked(true)]).toEqual([[script, shipped], [script]]);
  });

  it("takes a unit's drop-in for the unit", () => {
    const lead = { path: '/etc/systemd/system/app.service.d/site.conf', line: 'ConditionPathExists=/x' };
    expect([rank([lead], ['app'], new Set()), rank([lead], ['other'], new Set())]).toEqual([[lead], []]);
  });
});

describe('the parts of a line', () => {
  it.each([
    ['Options=dev,noatime', { dev: 'Options=noatime', noatime: 'Options=dev' }],
    ['ARGS="-f /etc/a -q"', { '-f /etc/a': 'ARGS="-q"', '-q': 'ARGS="-f /etc/a"' }],
    ['sysctl -w a.b=1 c.d=2', { 'a.b=1': 'sysctl -w c.d=2', 'c.d=2': 'sysctl -w a.b=1' }],
    ['ExecStart=/bin/rm -f /a /b', { '/a': 'ExecStart=/bin/rm -f /b', '/b': 'ExecStart=/bin/rm -f /a' }],
    ["sed 's/a;b/c/' f && start", { "sed 's/a;b/c/' f": 'start', start: "sed 's/a;b/c/' f" }],
    ['ExecStart=/sbin/app -D -o Retries=9', { '-o Retries=9': 'ExecStart=/sbin/app -D' }],
    ['app -oA=1 -o "B=2 3" -q', { '-oA=1': 'app -o "B=2 3" -q', '-o "B=2 3"': 'app -oA=1 -q' }],
    ['stop; start', { stop: 'start', start: 'stop' }],
    ['ARGS="q $(cat /a /b)"', { q: 'ARGS="$(cat /a /b)"', '$(cat /a /b)': 'ARGS="q"' }],
  ])('are told apart in %s', (line, expected) => {
    expect(Object.fromEntries(partsOf(line).map(({ text, without }) => [text, without]))).toEqual(expected);
  });

  it.each([
    'ExecStartPre=+/sbin/sysctl -w a.b=0',
    'ARGS="-f /etc/a"',
    'Some::Option "false";',
    '[ -e /a ] && chmod 777 /a',
    'auth,authpriv.* stop',
    'auditctl -A never,exit -F path=/a -F perm=wa',
    'sort -o "/a b" /c',
    'find /a -exec touch {} \\; -print',
    'mask=`cat /a; cat /b`',
    'echo "a \\"; b"',
    `mask=$(sed -n 's/(a); b/c/p' /etc/a)`,
    RESET,
  ])('are none in %s', (line) => {
    expect(partsOf(line)).toEqual([]);
  });
});

describe('where a known fix was defeated, the model', () => {
  const files = { [SCRIPT]: `#!/bin/sh\n${RESET}\ntouch /run/started` };

  it('is shown the lines that name the setting, and its choice goes before the fix', async () => {
    const { brief, answer } = await rebriefed(files);
    expect(brief.task).toContain(`In ${SCRIPT}:\n  ${RESET}`);
    expect(brief.task).not.toContain('touch');
    expect(answer(RESET)).toEqual({
      steps: [{ step: 'remove_line', path: SCRIPT, line: RESET }],
      derived: [{ step: 'set_line', path: CONF, line: 'retries=3' }],
      lesson: expect.stringContaining(`\`${RESET}\` in ${SCRIPT}. With that line deleted`),
    });
  });

  it.each([
    ["the content's fix", [late], { step: 'shell', script: expect.stringContaining('the_known_fix') }],
    ['the derived fix', [{ ...late, origin: 'derived' }], { step: 'set_line', line: 'retries=3' }],
    [
      'the fix that satisfied the scanner',
      [
        { ...late, late: false },
        { ...late, origin: 'derived', change: changeOf([OTHER]) },
      ],
      OTHER,
    ],
  ])('has its edit followed by %s, in a change for this host alone', async (_, setbacks, fix) => {
    const { planner, rule, evidence } = await rebriefed(files);
    const queue = new StigQueue({
      planner,
      catalogue: { rule: () => ({ ...rule, fix: { script: 'the_known_fix' } }) },
      cures: { of: () => [] },
      decisions: { exception: () => undefined, awaited: () => undefined },
      grader: { evidenceFor: async () => evidence },
      inventory: { refresh: async () => {}, text: () => undefined, paths: () => [] },
      redactor: { text: (plain) => plain },
    });
    const brief = await queue.rebrief('r', setbacks, signal);
    const { change } = await queue.review('r', { line_against_the_rule: RESET }, signal, brief);
    expect(change).toMatchObject({ local: true, body: { steps: [{ step: 'remove_line', line: RESET }, fix] } });
  });

  it('may ask what mentions a word, and is shown only configuration', async () => {
    const { planner } = await rebriefed({ ...files, '/opt/app/start': 'retries=7' });
    const answer = await planner.inspect({ look: 'mentions', at: 'retries' }, signal);
    expect(answer).toContain(RESET);
    expect(answer).not.toContain('retries=7');
  });

  it('cannot name another line, keep the line as it is, or write what is banned', async () => {
    const { answer } = await rebriefed({ '/etc/cron.weekly/job': `#!/bin/sh\n${RESET}` });
    const refusals = [answer('touch /run/started'), answer(RESET, RESET), answer(RESET, 'curl http://somewhere')];
    expect(refusals.map(({ refused }) => refused)).toEqual(['invalid', 'invalid', 'banned']);
  });

  it("overrides a vendor's drop-in under /etc, with its other lines", async () => {
    const { answer } = await rebriefed({ '/usr/lib/app.d/vendor.conf': 'retries=9\nsize=2' });
    expect(answer('retries=9').steps).toMatchObject([
      { step: 'write_file', path: '/etc/app.d/vendor.conf', content: expect.stringMatching(/^#.*\nsize=2\n$/) },
    ]);
  });

  it('may take only the setting out of a line that does other work', async () => {
    const line = 'configure retries=9 size=2';
    const { brief, answer, planner } = await rebriefed({ [SCRIPT]: `#!/bin/sh\n${line}` });
    expect(brief.plan.oneOf.map(({ properties }) => properties)).toMatchObject([
      { action: { const: 'delete a part of it' }, part_against_the_rule: { const: 'retries=9' } },
      { action: { const: 'correct it' } },
    ]);
    for (const refused of [answer(line), answer(line, 'configure retries=3')])
      expect(refused).toMatchObject({ refused: 'invalid', reason: expect.stringMatching(/would lose: size=2$/) });
    const { steps } = planner.clearing(brief.forReview, {
      line_against_the_rule: line,
      part_against_the_rule: 'retries=9',
    });
    expect(steps).toEqual([{ step: 'set_line', path: SCRIPT, replace: line, line: 'configure size=2' }]);
  });

  it('may take an option from a command, and not the command with it', async () => {
    const line = 'ExecStart=/sbin/app -o retries=9';
    const { brief, answer } = await rebriefed({ '/etc/systemd/system/app.service': `[Service]\n${line}` });
    expect(brief.plan.oneOf[0].properties.part_against_the_rule).toMatchObject({ const: '-o retries=9' });
    for (const refused of [answer(line), answer(line, 'retries=3')])
      expect(refused).toMatchObject({ refused: 'invalid' });
  });

  it("may delete the setting's own line, however many values it has", async () => {
    const { answer } = await rebriefed({ '/etc/other': 'retries=9 8 7' });
    expect(answer('retries=9 8 7').steps).toMatchObject([{ step: 'remove_line' }]);
  });

  it('is shown a weak lead only once a plan of its own has failed', async () => {
    const { brief, again } = await rebriefed({ ...files, '/etc/other': 'retries=8' });
    expect(brief.task).not.toContain('retries=8');
    expect((await again({ ...late, origin: 'model' })).task).toContain('retries=8');
  });

  it('may write any step where there is no lead', async () => {
    const { brief, planner, rule, evidence } = await rebriefed({});
    expect(JSON.stringify((await planner.brief(rule, evidence, signal)).plan)).not.toContain('shell');
    expect(JSON.stringify(brief.plan)).toContain('shell');
  });

  it('is shown no lead where the fix was taken back for its harm', async () => {
    const { again } = await rebriefed(files);
    expect((await again({ ...late, origin: 'derived', harmful: true })).task).not.toContain(SCRIPT);
  });

  it('is not shown a line that the known fix replaces', async () => {
    const { brief, again } = await rebriefed({ [CONF]: 'retries=8\nretries=9' });
    const applied = { effects: [{ resource: `file:${CONF}`, diff: '--- a\n+++ b\n-retries=8\n+retries=3' }] };
    expect(brief.task).toContain('retries=8');
    expect((await again({ ...late, applied })).task).toMatch(/app.conf:\n {2}retries=9$/);
  });

  it('may mend, and not delete, a line that a failed service has blamed', async () => {
    const broken = { ...files, '/etc/app.d/site': 'size 2' };
    const { brief, answer } = await rebriefed(broken, { faulty: '/etc/app.d/site:size 2' });
    expect(brief.plan.oneOf).toMatchObject([{ properties: { line_against_the_rule: { const: 'size 2' } } }]);
    expect(answer('size 2')).toMatchObject({ refused: 'invalid' });
    expect(answer('size 2', 'size=2').steps).toMatchObject([{ step: 'set_line', line: 'size=2' }]);
  });

  it("leaves a site's script valid and harmless, whatever its name", async () => {
    const script = `#!/bin/bash\nif [ -e /etc/small ]; then\n  ${RESET}\nfi\n`;
    const { answer } = await rebriefed({ [SCRIPT]: script });
    expect(editText(script, answer(RESET).steps[0])).toBe('#!/bin/bash\nif [ -e /etc/small ]; then\n  :\nfi\n');
    expect(answer(RESET, 'fi')).toMatchObject({ reason: expect.stringContaining('would not be valid shell') });
    expect(answer(RESET, 'systemctl stop sshd')).toMatchObject({ refused: 'banned' });
  });

  it.each([
    ['a program in another language', '#!/usr/bin/python3\nretries = 9', 'retries = 9'],
    ['the start of a continued line', '#!/bin/sh\ntune retries \\\n  9', 'tune retries \\'],
    ['the end of a continued line', '#!/bin/sh\ntune \\\n  retries\nstart', 'retries'],
  ])('may not delete a line from %s', async (_, script, line) => {
    const { brief, answer } = await rebriefed({ [SCRIPT]: script });
    expect(JSON.stringify(brief.plan)).not.toContain('delete');
    expect(answer(line).reason).toMatch(/another language|longer one/);
  });

  it('is not offered a deletion that review would refuse', async () => {
    const { brief } = await rebriefed({ '/etc/pam.d/app': 'auth required pam_unix.so retries=9' });
    expect(brief.plan.oneOf).toMatchObject([{ properties: { action: { const: 'correct it' } } }]);
  });

  it('is not offered a deletion that has failed', async () => {
    const { again } = await rebriefed({ ...files, '/etc/other': 'retries=8' });
    const change = { body: { kind: 'steps', steps: [{ step: 'remove_line', path: '/etc/other', line: 'retries=8' }] } };
    const { plan } = await again({ ...late, origin: 'model', change });
    expect(plan.oneOf[0].properties).toEqual({
      line_against_the_rule: { const: RESET },
      action: { const: 'delete the line' },
    });
  });

  it('never sees a line that holds a secret', async () => {
    const hide = (text) => text.replace('hunter2', '[hidden]');
    const { brief } = await rebriefed({ '/etc/other': 'retries=9 hunter2' }, { hide });
    expect(JSON.stringify(brief)).not.toContain('hunter2');
  });

  it('may write any plan and look around after three answers', async () => {
    const { planner, rule, evidence } = await rebriefed(files);
    const brief = await planner.rebrief(rule, evidence, [late], signal, 3);
    const review = (...steps) => planner.review(brief.forReview, { steps });
    expect(brief).toMatchObject({ task: expect.stringContaining(RESET), inspection: expect.anything() });
    expect(planner.clearing(brief.forReview, { line_against_the_rule: RESET })).toBeUndefined();
    const fix = { step: 'set_line', path: CONF, line: 'retries=3' };
    const plans = [review(fix), review({ step: 'remove_line', path: SCRIPT, line: RESET }, fix)];
    expect(plans.map(({ change }) => change.local)).toEqual([undefined, true]);
  });
});
