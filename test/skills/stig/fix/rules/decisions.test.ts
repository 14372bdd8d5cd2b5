import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { unjournalledNotes } from '../../../../../appliance/sdk.js';
import { Redactor } from '../../../../../skills/stig/secrets/redactor.js';
import { fixesIn, operatorFix } from '../../../../../skills/stig/fix/fixes.js';
import { readScript } from '../../../../../skills/stig/undo/change-body.js';
import { Decisions } from '../../../../../skills/stig/fix/rules/decisions.js';
import { checkSite, siteValueFor } from '../../../../../skills/stig/fix/rules/site.js';
import { otherRelease } from '../../../../../skills/stig/fix/rules/for-a-person.js';
import { passed } from '../../subsystems/view.js';
import { NO_REPOSITORY, Repository } from '../../../../../skills/stig/subsystems/packages/repository.js';

const names = { stigIds: ['EX-01-000010'], vulnIds: [], svIds: [] };
const ruleWith = (more = {}) => ({
  id: 'x_rule_a',
  shortId: 'a',
  title: 'A',
  description: '',
  fixText: '',
  values: {},
  checks: [],
  ...names,
  ...more,
});
const decide = (rule, config = {}, tailored = false) =>
  new Decisions({ site: {}, waivers: [], accept_warnings: [], ...config }, [rule], () => tailored);

function saved(name: string, content) {
  const path = join(mkdtempSync(join(tmpdir(), 'fixes-')), name);
  writeFileSync(path, content);
  return path;
}

describe("a person's decisions", () => {
  const remote = ruleWith({ values: { var_audispd_remote_server: 'logcollector' } });

  it('lets a plan use a site value, though that has become part of the tailoring', () => {
    expect(decide(remote, { site: { log_server: 'logs' } }, true).siteFor(remote)).toEqual({ log_server: 'logs' });
  });

  it('holds a rule for the site value that it needs, until the config or a tailoring gives it', () => {
    expect(decide(remote).awaited(remote)).toMatchObject({
      state: 'WAITING_FOR_OPERATOR',
      wake: expect.stringContaining('log_server'),
    });
    expect(decide(remote, { site: { log_server: 'logs' } }).awaited(remote)).toBeUndefined();
    expect(decide(remote, {}, true).awaited(remote)).toBeUndefined();
  });

  it('offers a plan only the site values that its rule needs', () => {
    const site = { log_server: 'logs', time_server: 'clock' };
    expect(decide(remote, { site }).siteFor(remote)).toEqual({ log_server: 'logs' });
  });

  it.each([
    ['Ensure /home is on a separate partition', 'install:partitioning'],
    ['Add fips=1 to the kernel options during installation', 'install:fips-mode'],
    ['Use only FIPS 140-2 validated ciphers', undefined],
  ])('tells from "%s" what only a new install can do', (description, key) => {
    const rule = ruleWith({ description });
    expect(decide(rule).awaited(rule)?.key).toBe(key);
  });

  it.each([
    ['Ensure All Groups on the System Have Unique Group ID', 'judgement:shared-ids'],
    ['Duplicate User IDs (UIDs) must not exist for interactive users.', 'judgement:shared-ids'],
    ['All local files and directories must have a valid group owner.', 'judgement:unowned-files'],
    ['The system must be a vendor-supported release.', 'judgement:vendor-support'],
    ['Audit tools must be owned by a user named root', undefined],
  ])('tells from "%s" what only a person can judge', (title, key) => {
    const rule = ruleWith({ title });
    expect(decide(rule).awaited(rule)?.key).toBe(key);
  });

  it('shows why the content withholds a fix, until a person accepts that', () => {
    const rule = ruleWith({ warnings: ['It takes long.', 'No remediation is given, since it can stop containers.'] });
    expect(decide(rule).awaited(rule)).toMatchObject({
      reason: expect.stringContaining('can stop containers'),
      wake: expect.stringContaining('accept_warnings'),
    });
    expect(decide(rule, { accept_warnings: ['A'] }).awaited(rule)).toBeUndefined();
    const fixed = { ...rule, fix: { script: 'true' } };
    expect(decide(fixed).awaited(fixed)).toBeUndefined();
  });

  it('tells a check that only other releases can pass from one that has a branch for this one', () => {
    const release = (name, result) => ({ ...passed(name, '', '', [[]]), result, unmet: result === 'false' });
    const others = [release('sles-release', 'false'), release('/etc/os-release', 'false')];
    expect(otherRelease(others).reason).toContain('only on certain releases');
    expect(otherRelease([...others, release('redhat-release', 'true')])).toBeUndefined();
    expect(otherRelease([release('/etc/ssh/sshd_config', 'false')])).toBeUndefined();
  });

  it('lets no placeholder through, even of a value that it does not know', () => {
    const rule = ruleWith({ values: { var_proxy: 'proxy.example.com' } });
    expect(decide(rule).awaited(rule).wake).toContain('var_proxy');
    expect(decide(rule, {}, true).awaited(rule)).toBeUndefined();
  });

  it('waits for what a counterpart needs, since that must pass too', () => {
    const rule = ruleWith({ counterparts: [remote] });
    expect(decide(rule).awaited(rule).key).toBe('site:log_server');
  });

  it("adds the site's accounts to those that the content allows", () => {
    const allowed = new RegExp(
      siteValueFor({ authorized_accounts: 'a.b,carol' }, 'var_accounts_authorized_local_users_regex', '^(root)$'),
    );
    expect(['root', 'a.b', 'carol', 'axb', 'carol2'].filter((name) => allowed.test(name))).toEqual([
      'root',
      'a.b',
      'carol',
    ]);
  });

  it('honours a waiver through its last day', () => {
    const waivers = [{ rule: 'ex-01-000010', reason: 'legacy', owner: 'ISSO', expires: '2030-01-31' }];
    const on = (day: string) => decide(ruleWith(), { waivers }).waiver(ruleWith(), new Date(day));
    expect([on('2030-01-31T23:00Z'), on('2030-02-01')]).toMatchObject([{ state: 'SKIPPED', owner: 'ISSO' }, undefined]);
  });

  it('refuses a waiver for no rule, an unknown site value, and one that could break out of a script', () => {
    expect(() => decide(ruleWith(), { waivers: [{ rule: 'nothing' }] })).toThrow(/no rule named "nothing"/);
    expect(() => checkSite({ logserver: 'x' }, 'c.toml')).toThrow(/logserver is no site value[^]*log_server/);
    expect(() => checkSite({ log_server: "x'; reboot #" }, 'c.toml')).toThrow(/wrong form/);
  });
});

describe("an operator's fix", () => {
  const redactor = new Redactor(['sudo-secret']);

  it.each([
    ['CRLF and a byte-order mark', Buffer.from('\uFEFFecho é\r\n')],
    ['UTF-16', Buffer.from('\uFEFFecho é\r\n', 'utf16le')],
  ])('reads the same with %s', (_, bytes) => {
    expect(readScript(saved('a.sh', bytes))).toBe('echo é\n');
  });

  it('is refused when it is empty, binary or missing', () => {
    expect(() => readScript(saved('a.sh', '\n'))).toThrow(/is empty/);
    expect(() => readScript(saved('a.sh', '\x7fELF\0'))).toThrow(/not UTF-8 text/);
    expect(() => readScript('/nonexistent/a.sh')).toThrow(/Cannot read the fix/);
  });

  it('is found by any name of its rule', () => {
    const folder = join(saved('ex-01-000010.SH', 'true'), '..');
    expect([...fixesIn(folder, [ruleWith()], redactor).keys()]).toEqual(['x_rule_a']);
  });

  it('is journalled by reference when it holds a secret', () => {
    expect(JSON.stringify(operatorFix(saved('a.sh', 'echo sudo-secret'), redactor))).not.toContain('sudo-secret');
  });
});

describe('a missing package', () => {
  it('that has no name lets the fix be tried again', async () => {
    const repository = new Repository({}, unjournalledNotes());
    expect(repository.obstacleIn('Error: There are no enabled repositories', [])).toBe(NO_REPOSITORY);
    expect(await repository.available(new AbortController().signal)).toBe(true);
  });

  it('is remembered from one run to the next, to be asked for again', async () => {
    const notes = unjournalledNotes();
    const asked = [];
    const guest = { run: async ({ args }) => ({ code: asked.push(args) }) };
    expect(new Repository(guest, notes).obstacleIn('sed: no such file', ['p'])).toBeUndefined();
    expect(new Repository(guest, notes).obstacleIn('E: Unable to locate package vlock', [])).toBe(NO_REPOSITORY);
    expect(new Repository(guest, notes).obstacleIn('Error: Failed to download metadata', ['aide'])).toBe(NO_REPOSITORY);
    expect(await new Repository(guest, notes).available(new AbortController().signal)).toBe(false);
    expect(asked).toEqual([['vlock', 'aide']]);
  });
});
