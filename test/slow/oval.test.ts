import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { loadContent } from '../../skills/stig/scap/content/load.js';
import { readResults } from '../../skills/stig/scap/content/results.js';
import { criteriaOf } from '../../skills/stig/scap/oval/criteria.js';
import { Evaluation } from '../../skills/stig/scap/oval/evaluation.js';
import { explain } from '../../skills/stig/scap/oval/explain.js';
import { verdict as verdictOf } from '../../skills/stig/scap/oval/logic.js';
import { reads } from '../../skills/stig/scap/oval/reads.js';
import { recordedFor } from '../../skills/stig/scap/oval/recorded.js';
import { rehearse } from '../../skills/stig/scap/oval/rehearse.js';
import { SshGuest, sshConfig } from '../../skills/stig/host/ssh/index.js';
import { Lab } from '../vm/lab.js';
import { expectCovered } from '../real/oval/coverage.js';

/** The scanner exits with 2 when a rule fails. */
const SCAN = `cd /run && cat > slice.xml
oscap xccdf eval --skip-valid --results-arf arf.xml slice.xml > /dev/null
[ $? -ne 1 ] && cat arf.xml`;

let lab, guest, content, results, graded, etc;

async function output(script, input?) {
  const command = { script, input, seconds: 600, maxBytes: 2 ** 26 };
  const { code, stdout, stderr } = await guest.run(command, new AbortController().signal);
  expect(code, stderr.toString()).toBe(0);
  return stdout;
}

function filesBelow(root, directory) {
  return readdirSync(root + directory).flatMap((name) => {
    const path = join(directory, name);
    const stats = lstatSync(root + path);
    const access = { mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid };
    if (stats.isDirectory()) return [[path, { ...access, type: 'directory' }], ...filesBelow(root, path)];
    return stats.isFile() ? [[path, { ...access, text: readFileSync(root + path, 'utf8') }]] : [];
  });
}

beforeAll(async () => {
  lab = await Lab.light();
  guest = new SshGuest(sshConfig.parse(lab.config.stig.ssh), lab.folder);
  content = await loadContent({ file: resolve(lab.folder, lab.config.stig.content.file), profile: 'stig' });
  const quick = content.rules.filter(({ checks }) => checks.length === 1 && !reads(checks[0], []).walks);
  results = readResults(await output(SCAN, content.slice(quick.map((rule) => rule.id))), 'the scan');
  graded = quick
    .map((rule) => ({ name: rule.shortId, check: rule.checks[0], verdict: results.verdicts.get(rule.id) }))
    .filter(({ verdict }) => verdict === 'pass' || verdict === 'fail');
  execFileSync('tar', ['--numeric-owner', '-xpC', lab.folder], { input: await output('tar -cC / etc') });
  etc = Object.fromEntries(filesBelow(lab.folder, '/etc'));
});

afterAll(async () => {
  guest?.disconnect();
  await lab?.close();
});

it("explains every test and translates every pattern of the lab's content", () => expectCovered(content));

it("agrees with the scanner's verdicts, and gives a reason for each failure", () => {
  expect(graded.length).toBeGreaterThan(80);
  for (const { name, check, verdict } of graded) {
    const { met } = criteriaOf(new Evaluation(check, recordedFor(check.definition, results.oval)));
    const { unmet } = explain(check, results.oval);
    expect([verdictOf(met), unmet.length > 0], name).toEqual([verdict, verdict === 'fail']);
  }
  const { check } = graded.find(({ name }) => name === 'accounts_maximum_age_login_defs');
  expect(explain(check, results.oval).unmet).toEqual(['/etc/login.defs: PASS_MAX_DAYS is 99999, wanted at most 60']);
});

it("reproduces the scanner's verdicts from the guest's own /etc", () => {
  const decided = graded
    .map((rule) => ({ ...rule, rehearsed: rehearse(rule.check, results.oval, { files: etc }).result }))
    .filter(({ rehearsed }) => rehearsed !== 'unknown');
  expect(decided.filter(({ rehearsed, verdict }) => rehearsed !== verdict).map(({ name }) => name)).toEqual([]);
  expect(decided.length).toBeGreaterThan(graded.length * 0.85);
});

it('grades the SSH rules again after a change to sshd_config, and no walk of the libraries', () => {
  const touched = content.rules
    .filter(({ checks }) => checks.some((check) => reads(check, results.oval).touches('file:/etc/ssh/sshd_config')))
    .map((rule) => rule.shortId);
  expect(touched).toContain('sshd_set_keepalive');
  expect(touched.filter((name) => /library|binary/.test(name))).toEqual([]);
});

it("reads the lab's fixes, to the byte, as OpenSCAP generates them", () => {
  const file = resolve(lab.folder, lab.config.stig.content.file);
  const args = ['xccdf', 'generate', 'fix', '--skip-valid', '--profile', 'stig', file];
  const generated = execFileSync('oscap', args, { encoding: 'utf8', maxBuffer: 2 ** 27 });
  const fixes = content.rules.filter(({ fix }) => fix);
  expect(fixes).toHaveLength(197);
  expect(fixes.filter(({ fix }) => !generated.includes(fix.script)).map(({ id }) => id)).toEqual([]);
});
