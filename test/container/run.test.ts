/** The main path, on the real guest with the real model. The tests build on one another. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { FREELY, byHand, itemsOf, night, story } from '../vm/night.js';

const MISFIXED = 'accounts_tmout';
const BY_MODEL = [MISFIXED, 'aide_periodic_cron_checking'];
const BY_CONTENT = [
  'accounts_maximum_age_login_defs',
  'accounts_minimum_age_login_defs',
  'sshd_do_not_permit_user_env',
];
/** The second applies only once the first is fixed. */
const [PACKAGE, SETTING] = ['package_ufw_installed', 'service_ufw_enabled'];
const WAIVED = 'sshd_disable_x11_forwarding';
let lab: Lab;
let pristine: string[];

const bootId = () => lab.ssh('cat /proc/sys/kernel/random/boot_id');

beforeAll(async () => {
  lab = await Lab.up('container');
  pristine = await lab.configuration();
  lab.selectRules([...BY_MODEL, ...BY_CONTENT, PACKAGE, SETTING, WAIVED]);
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
    expect([code, stderr, await lab.configuration()]).toEqual([1, expect.stringMatching(message), pristine]);
  });
});

describe('a night', () => {
  it('shows its plan in a dry run, and changes nothing', async () => {
    const { stdout } = await lab.cli(['run', '--dry-run', '--no-model', '--rule', BY_CONTENT[0]]);
    expect([stdout, await lab.configuration()]).toEqual([expect.stringContaining('PASS_MAX_DAYS'), pristine]);
  });

  it("fixes a rule by the model's own plan, and shows it what a failed fix did and why it failed", async () => {
    lab.write('wrong.sh', "echo 'TMOUT=99999' >/etc/profile.d/timeout.sh\n");
    execFileSync('install', ['-D', 'wrong.sh', `fixes/${MISFIXED}.sh`], { cwd: lab.folder });
    lab.editConfig((config) => (config.limits = { rounds: 1, drafts_per_round: 2 }));
    const items = await night(lab, '--no-upstream', ...FREELY, '--rule', ...BY_MODEL);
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
    const items = await night(lab, '--no-model', ...FREELY);
    for (const rule of [...BY_CONTENT, PACKAGE])
      expect(items[rule]).toMatchObject({ state: 'FIXED', origin: 'upstream' });
    // The content's script starts the unit, and leaves the firewall off.
    expect(items[SETTING]).toMatchObject({ state: 'FIXED', origin: 'derived' });
    expect(items[WAIVED]).toMatchObject({ state: 'SKIPPED', owner: 'ISSO' });
  });

  it('agrees with oscap run by hand on every FIXED', async () => {
    const fixed = Object.entries(await itemsOf(lab)).flatMap(([rule, { state }]) => (state === 'FIXED' ? rule : []));
    expect(await byHand(lab, fixed)).toEqual(Object.fromEntries(fixed.map((rule) => [rule, 'pass'])));
  });

  it('does not reboot when there is nothing to change', async () => {
    const [boot, before] = [await bootId(), await lab.configuration()];
    await night(lab, '--no-model', ...FREELY);
    expect([await bootId(), await lab.configuration()]).toEqual([boot, before]);
  });

  it('undoes one fix from under a later one in the same file', async () => {
    await lab.must(['undo', BY_CONTENT[0]]);
    expect(await lab.ssh('grep -E "^PASS_M(AX|IN)_DAYS" /etc/login.defs')).toMatch(
      /MAX_DAYS\s+99999\nPASS_MIN_DAYS\s+1/,
    );
  });

  it('names the later change that prevents an undo', async () => {
    const { code, stderr } = await lab.cli(['undo', PACKAGE]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(SETTING)]);
  });

  it('rolls the last run back, and keeps the one before', async () => {
    await lab.must(['rollback']);
    expect(await lab.ssh('command -v ufw; cat /var/spool/cron/crontabs/root')).toMatch(/^[^/]*\/usr\/bin\/aide/);
  });
});
