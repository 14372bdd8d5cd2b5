/** The main path, on the real guest with the real model. The tests build on one another. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { LAB_NAME, Lab } from './lab.js';
import { byHand, itemsOf, night, story } from './night.js';

const MISFIXED = 'accounts_tmout';
const BY_MODEL = [MISFIXED, 'aide_periodic_cron_checking'];
const BY_CONTENT = [
  'accounts_maximum_age_login_defs',
  'accounts_minimum_age_login_defs',
  'sshd_do_not_permit_user_env',
];
/** The second applies only once the first is fixed. */
const AUDIT = ['package_audit_installed', 'audit_rules_sudoers'];
const [SITE, INSTALL, WAIVED] = ['grub2_password', 'is_fips_mode_enabled', 'sshd_disable_x11_forwarding'];
let lab: Lab;

const snapshots = () =>
  execFileSync('virsh', ['-c', 'qemu:///system', 'snapshot-list', LAB_NAME, '--name']).toString().trim();
const bootId = () => lab.ssh('cat /proc/sys/kernel/random/boot_id');

beforeAll(async () => {
  lab = await Lab.up();
  lab.selectRules([...BY_MODEL, ...BY_CONTENT, ...AUDIT, SITE, INSTALL, WAIVED]);
  lab.editConfig(
    ({ stig }) => (stig.waivers = [{ rule: WAIVED, reason: 'Needed', owner: 'ISSO', expires: '2099-01-01' }]),
  );
});
afterAll(() => lab?.close());

describe('bad input is refused before any change', () => {
  const published = () => readFileSync(join(lab.folder, 'scap/ssg-ubuntu2204-ds.xml'), 'utf8');

  it.each([
    ['a wrong key', ({ stig }) => (stig.ssh.hots = 'x'), [], /stig\.ssh\.hots[^]*host/],
    ['an unknown rule', () => {}, ['--rule', 'accounts_tmuot'], /no rule named[^]*accounts_tmout/],
    [
      'a cut-off file',
      ({ stig }) => (stig.content.file = lab.write('cut.xml', published().slice(0, 9e6))),
      [],
      /cut off/,
    ],
    [
      'content for another system',
      ({ stig }) => (stig.content.file = lab.write('other.xml', published().replaceAll('jammy', 'other'))),
      [],
      /No rule applies/,
    ],
  ])('%s', async (_, edit, flags, message) => {
    const good = readFileSync(lab.configFile, 'utf8');
    lab.editConfig(edit);
    const { code, stderr } = await lab.cli(['run', '--no-model', ...flags]);
    lab.write('stigwright.toml', good);
    expect([code, stderr, snapshots()]).toEqual([1, expect.stringMatching(message), 'pristine']);
  });

  it('a domain that is not the host behind the address', async () => {
    const other = `${LAB_NAME}-other`;
    const virsh = (...args: string[]) => execFileSync('virsh', ['-c', 'qemu:///system', ...args], { encoding: 'utf8' });
    const twin = virsh('dumpxml', LAB_NAME)
      .replace(`<name>${LAB_NAME}<`, `<name>${other}<`)
      .replace(/<uuid>.*<\/uuid>/, '');
    virsh('define', lab.write('other-domain.xml', twin));
    lab.editConfig(({ stig }) => (stig.vm.domain = other));
    const { code, stderr } = await lab.cli(['run', '--no-model']);
    lab.editConfig(({ stig }) => (stig.vm.domain = LAB_NAME));
    virsh('undefine', other);
    expect([code, stderr]).toEqual([1, expect.stringContaining('is not the host at 127.0.0.1')]);
  });
});

describe('a night', () => {
  it('shows its plan in a dry run, and takes no snapshot', async () => {
    const { stdout } = await lab.cli(['run', '--dry-run', '--no-model', '--rule', BY_CONTENT[0]]);
    expect([stdout, snapshots()]).toEqual([expect.stringContaining('PASS_MAX_DAYS'), 'pristine']);
  });

  it("fixes a rule by the model's own plan, and shows it what a failed fix did and why it failed", async () => {
    lab.write('wrong.sh', "echo 'TMOUT=99999' >/etc/profile.d/timeout.sh\n");
    execFileSync('install', ['-D', 'wrong.sh', `fixes/${MISFIXED}.sh`], { cwd: lab.folder });
    lab.editConfig((config) => (config.limits = { rounds: 1, drafts_per_round: 2 }));
    const items = await night(lab, '--no-upstream', '--rule', ...BY_MODEL);
    expect(Object.values(items)).toContainEqual(expect.objectContaining({ state: 'FIXED', origin: 'model' }));

    const { attempts, calls } = await story(lab, MISFIXED);
    expect(attempts[0]).toMatchObject({ origin: 'operator', outcome: 'failed', reverted: 'undo' });
    const [{ role, request }] = calls;
    expect(role).toBe('worker');
    expect(request.prompt).toContain('+TMOUT=99999');
    expect(request.prompt).toContain(attempts[0].failure.reason.slice(0, 60));
    expect(await lab.must(['explain', MISFIXED])).toContain('+TMOUT=99999');
  });

  it("fixes the rest by the content's scripts, rules that begin to apply among them", async () => {
    const items = await night(lab, '--no-model');
    for (const rule of [...BY_CONTENT, ...AUDIT])
      expect(items[rule]).toMatchObject({ state: 'FIXED', origin: 'upstream' });
    const { grade, attempts } = await story(lab, 'audit_rules_sudoers');
    expect(grade.basis).toContain('auditctl');
    expect(attempts[0].applied.effects.map(({ diff }) => diff).join()).toContain('+-w /etc/sudoers');
  });

  it('names who must act on what is left', async () => {
    expect(await itemsOf(lab)).toMatchObject({
      [SITE]: { state: 'WAITING_FOR_OPERATOR', wake: expect.stringContaining('boot_password_hash') },
      [INSTALL]: { state: 'WAITING_FOR_OPERATOR', wake: expect.stringContaining('fips=1') },
      [WAIVED]: { state: 'SKIPPED', owner: 'ISSO' },
    });
  });

  it('agrees with oscap run by hand on every FIXED', async () => {
    const fixed = Object.entries(await itemsOf(lab)).flatMap(([rule, { state }]) => (state === 'FIXED' ? rule : []));
    expect(await byHand(lab, fixed)).toEqual(Object.fromEntries(fixed.map((rule) => [rule, 'pass'])));
  });

  it('does not reboot when there is nothing to change', async () => {
    const [boot, before] = [await bootId(), snapshots()];
    await night(lab, '--no-model');
    expect([await bootId(), snapshots()]).toEqual([boot, before]);
  });

  it('undoes one fix from under a later one in the same file', async () => {
    await lab.must(['undo', BY_CONTENT[0]]);
    expect(await lab.ssh('grep -E "^PASS_M(AX|IN)_DAYS" /etc/login.defs')).toMatch(
      /MAX_DAYS\s+99999\nPASS_MIN_DAYS\s+1/,
    );
  });

  it('names the later change that prevents an undo', async () => {
    const { code, stderr } = await lab.cli(['undo', AUDIT[0]]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(AUDIT[1])]);
  });

  it('rolls the last run back, and keeps the one before', async () => {
    await lab.must(['rollback']);
    expect(await lab.ssh('command -v auditctl; cat /var/spool/cron/crontabs/root')).toMatch(/^[^/]*\/usr\/bin\/aide/);
  });
});
