import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { checkByHand, schemaErrors } from '../appliance/evidence/readers.js';
import { csvRows, imported } from '../skills/stig/reports/readers.js';
import { Lab } from '../vm/lab.js';
import { agreedTotals, useOwnManual } from '../vm/one-truth.js';

const [FIXED, WAIVED, LEFT] = [
  'accounts_minimum_age_login_defs',
  'accounts_maximum_age_login_defs',
  'sshd_disable_x11_forwarding',
];
const SAMPLES = fileURLToPath(new URL('../../../shared/samples', import.meta.url));

let lab;
const path = (...parts) => join(lab.folder, ...parts);
const read = (file) => readFileSync(path(file), 'utf8');
const results = (format, file) => imported(format, read(file)).reviews.map(({ result }) => result);

beforeAll(async () => {
  lab = await Lab.light();
  lab.selectRules([FIXED, WAIVED, LEFT]);
  await useOwnManual(lab, [FIXED, WAIVED, LEFT]);
  lab.editConfig((config) => {
    config.report = { banner: 'CUI' };
    config.stig.waivers = [{ rule: WAIVED, reason: 'Smart cards only', owner: 'ISSM', expires: '2099-01-31' }];
  });
  const { code, stdout, stderr } = await lab.cli(['run', '--no-model', '--reboot', '--rule', FIXED, '--rule', WAIVED]);
  expect(code, stdout + stderr).not.toBe(1);
  await lab.must(['report', '--format', 'bundle', '-o', 'bundle']);
});

afterAll(() => lab?.close());

it.each([
  ['ckl', 'report.ckl'],
  ['cklb', 'report.cklb'],
  ['xccdf', 'report.xccdf.xml'],
])('gives STIG Manager the fixed, waived, open and unchecked rows in %s', (format, file) => {
  expect(results(format, `bundle/reports/${file}`)).toEqual(['pass', 'fail', 'fail', 'notchecked']);
});

it('has a POA&M row for each open rule, and dates the waived one', () => {
  const [, waived, left, ...more] = csvRows(read('bundle/reports/report.csv'));
  expect(waived).toEqual(expect.arrayContaining(['Waived by ISSM until 2099-01-31: Smart cards only', '2099-01-31']));
  expect(left.join()).toContain('The run was not asked to fix it.');
  expect(more).toEqual([]);
});

it('shows the diff and the proof in the HTML report, and bundles both scans and the file images', () => {
  expect(read('bundle/reports/report.html')).toMatch(/login\.defs[^]*class="added">\+PASS_MIN_DAYS[^]*Proof \(/);
  expect(readdirSync(path('bundle/scans')).sort().join()).toMatch(/opening.*proof|proof.*opening/);
  const images = readdirSync(path('bundle/blobs')).filter((name) =>
    /^PASS_MIN_DAYS/m.test(read(`bundle/blobs/${name}`)),
  );
  expect(images.length).toBeGreaterThan(0);
});

it('signs a bundle that verify accepts, and so do openssl and sha256sum', async () => {
  const key = path('state/keys/signing.pub.pem');
  expect(await lab.must(['verify', 'bundle', '--key', key])).toMatch(/^Intact/);
  expect(checkByHand(path('bundle'), key).status).toBe(0);
});

it("is valid by DISA's and NIST's schemas, over DISA's own manual", async ({ skip }) => {
  skip(!existsSync(SAMPLES), "DISA's and NIST's sample files are not on this machine");
  const manual = join(SAMPLES, 'manual/disa-stig-ubuntu2204-v2r8-xccdf-manual.xml');
  await lab.must(['report', '--format', 'bundle', '--manual', manual, '-o', 'disa']);
  expect(results('ckl', 'disa/reports/report.ckl')).toHaveLength(188);
  const errors = await schemaErrors(path('disa'), join(SAMPLES, 'schemas'));
  expect(errors).toEqual({ ckl: [], cklb: ['/stigs/0 version'], oscal: [] });
});

it('gathers the evidence for a rule that nothing checks, and takes an answer to it', async () => {
  const story = await lab.must(['explain', 'TEST-01-000040']);
  expect(story).toMatch(
    new RegExp(`hostname\\n.*${(await lab.ssh('cat /etc/hostname')).trim()}[^]*logger hello\\n.*Not run`),
  );
  expect(await agreedTotals(lab)).toMatchObject({ open: 2, fixed: 1, not_reviewed: 1 });
  await lab.must(['answer', 'V-200040', '--status', 'not_applicable', '--comment', 'A lab', '--expires', '2099-01-31']);
});

it('withdraws the pass after a rollback, and says so', async () => {
  await lab.must(['rollback']);
  const { stderr } = await lab.cli(['report', '-o', 'after.ckl']);
  expect(stderr).toContain('ROLLED BACK');
  expect(results('ckl', 'after.ckl')).toEqual(['fail', 'fail', 'fail', 'notapplicable']);
  expect(await agreedTotals(lab)).toMatchObject({ open: 3, fixed: 0, not_applicable: 1 });
});
