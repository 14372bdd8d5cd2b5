/** Fixes that edit and print files with passwords in them, on a real guest. The tests build on one another. */
import { mkdirSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { packagePath } from '../../appliance/support/assets.js';
import { sha256 } from '../../appliance/support/digest.js';
import { Lab } from '../vm/lab.js';
import { OPERATOR_ONLY, night } from '../vm/night.js';

const [MAX_AGE, MIN_AGE] = ['accounts_maximum_age_login_defs', 'accounts_minimum_age_login_defs'];
const [FSTAB, PROFILE, AUTH] = ['/etc/fstab', '/etc/profile.d/app.sh', '/etc/apt/auth.conf'];
const FILES = `${FSTAB} ${PROFILE} ${AUTH} /etc/login.defs`;
const PLANT = `
  echo '//nas/share /mnt cifs noauto,username=svc,password=MadeUp1 0 0' >>${FSTAB}
  echo 'export DB_PASSWORD="my MadeUp2 phrase"' >${PROFILE}
  echo 'machine repo.example login svc password MadeUp3' >${AUTH}`;
const FIXES = {
  [MAX_AGE]: `sed -i 's/^PASS_MAX_DAYS.*/PASS_MAX_DAYS 60/' /etc/login.defs
    sed -i '/cifs/s/ 0 0$/,nosuid 0 0/' ${FSTAB}; echo 'umask 077' >>${PROFILE}
    chmod 600 ${AUTH}
    cat ${FSTAB} ${PROFILE} ${AUTH}`,
  [MIN_AGE]: `sed -i 's/^PASS_MIN_DAYS.*/PASS_MIN_DAYS 1/' /etc/login.defs; echo 'export LATER=1' >>${PROFILE}`,
};
let guest: Lab;
let lab: Lab;
let before: string;

const filesNow = () => guest.ssh(`stat -c '%n %a' ${FILES}; cat ${FILES}`);

/** With every layer of gzip taken off, also within a tar. */
function unpacked(data: Buffer): string {
  if (data[0] === 0x1f && data[1] === 0x8b) return unpacked(gunzipSync(data));
  let text = data.toString('latin1');
  for (let at = 0; text.startsWith('ustar', 257) && data[at];) {
    const size = parseInt(text.slice(at + 124, at + 136), 8);
    text += unpacked(data.subarray(at + 512, at + 512 + size));
    at += 512 + Math.ceil(size / 512) * 512;
  }
  return text;
}

function stored(): [string, string][] {
  return readdirSync(lab.folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(lab.folder, name)).isFile())
    .map((name) => [name, unpacked(readFileSync(join(lab.folder, name)))]);
}

const holding = (word: string) => stored().flatMap(([name, text]) => (text.includes(word) ? name : []));

beforeAll(async () => {
  guest = await Lab.light();
  guest.selectRules([MAX_AGE, MIN_AGE]);
  lab = guest.withoutHypervisor();
  mkdirSync(join(lab.folder, 'fixes'));
  for (const [rule, script] of Object.entries(FIXES)) lab.write(`fixes/${rule}.sh`, script);
  await guest.ssh(PLANT);
  before = await filesNow();
});
afterAll(() => guest?.close());

it('keeps passwords, and digests to test guesses with, out of all that it stores and reports', async () => {
  const digest = sha256(await guest.ssh(`cat ${FSTAB}`));
  const items = await night(lab, ...OPERATOR_ONLY);
  for (const rule of [MAX_AGE, MIN_AGE])
    expect(items[rule].state, await lab.must(['explain', rule])).toBe('AWAITING_PROOF');
  const manual = packagePath('../shared/samples/manual/disa-stig-ubuntu2204-v2r8-xccdf-manual.xml');
  const checklist = statSync(manual, { throwIfNoEntry: false }) ? ['--manual', manual] : undefined;
  for (const format of ['html', 'arf', 'bundle', ...(checklist ? ['ckl', 'cklb'] : [])])
    await lab.must([
      'report',
      '--format',
      format,
      '-o',
      `report.${format === 'bundle' ? 'tar.gz' : format}`,
      ...(checklist ?? []),
    ]);

  expect(holding('MadeUp')).toEqual([]);
  expect(holding(digest)).toEqual([]);
  expect(holding('password=[redacted],nosuid')).toEqual(expect.arrayContaining(['report.html', 'report.tar.gz']));
  expect(await guest.ssh('find /var/lib/stigwright-undo -printf "%m %u\\n" | sort -u')).toBe('600 root\n700 root\n');
});

it('undoes a fix from a new process, from under a later edit of the same file', async () => {
  await lab.must(['undo', MAX_AGE]);
  expect(await guest.ssh(`cat ${PROFILE}; grep cifs ${FSTAB}`)).toBe(
    'export DB_PASSWORD="my MadeUp2 phrase"\nexport LATER=1\n//nas/share /mnt cifs noauto,username=svc,password=MadeUp1 0 0\n',
  );
});

it('rolls the rest back from another, with no snapshot', async () => {
  await lab.must(['rollback']);
  expect(await filesNow()).toBe(before);
  expect(holding('MadeUp')).toEqual([]);
});
