import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../../appliance/support/digest.js';
import { archive, signed } from '../../../appliance/evidence/bundle.js';
import { applianceKey, readPublicKey } from '../../../appliance/evidence/key.js';
import { saveReport } from '../../../appliance/evidence/save.js';
import { verifyBundle } from '../../../appliance/evidence/verify.js';
import { configured, commandsIn, patch } from './bin.js';
import { scratch } from '../../skills/repo/sample.js';
import { IMAGE, night } from '../evidence/night.js';
import { checkByHand } from '../evidence/readers.js';

const newKey = (namedCurve = 'secp384r1') => generateKeyPairSync('ec', { namedCurve }).privateKey;

async function bundled() {
  const n = night();
  await n.w.run();
  const { content: files, record } = await n.report('bundle');
  const keyFile = join(n.w.folder, 'keys/signing.pub.pem');
  const save = (content) => {
    const folder = join(n.w.folder, `bundle-${sha256(content.get('SHA256SUMS.sig'))}`);
    saveReport(folder, content, []);
    return folder;
  };
  const problems = async (folder, trust = { key: readPublicKey(keyFile) }) =>
    (await verifyBundle(folder, trust)).problems.map(({ kind, file, detail }) => `${kind} ${file}: ${detail}`);
  /** What someone with a key can do: change files, and list and sign them anew. */
  const resigned = (changes, key = applianceKey(n.w.folder)) => {
    const unsigned = [...files, ...Object.entries(changes)].filter(([name]) => !name.startsWith('SHA256SUMS'));
    return save(signed(new Map(unsigned.map(([name, data]) => [name, Buffer.from(data)])), key));
  };
  return { ...n, files, record, keyFile, folder: save(files), problems, resigned };
}

describe('a bundle', () => {
  it('holds the journal, the scans, the file images and every report, and no private key', async () => {
    const { files, folder, keyFile, w, record } = await bundled();
    const names = [...files.keys()];
    expect(names.filter((name) => name.startsWith('reports/'))).toHaveLength(7);
    expect(names.filter((name) => name.startsWith('scans/')).join()).toMatch(/opening.*proof/);
    expect(names).toContain(`blobs/${sha256(IMAGE)}`);
    expect([...files.values()].join()).not.toContain('PRIVATE KEY');
    expect(statSync(join(w.folder, 'keys/signing.pem')).mode & 0o777).toBe(0o600);
    expect(await verifyBundle(folder, { key: readPublicKey(keyFile), head: record.chain.head })).toMatchObject({
      intact: true,
      signer: { confirmed: true },
      manifest: { chain: { head: w.journal.head }, models: [{ name: 'scripted' }] },
    });
    expect(checkByHand(folder, keyFile)).toEqual({ status: 0, output: 'Verified OK\n' });
  });

  it.each([
    ['changed', 'reports/report.ckl', (file) => writeFileSync(file, 'NotAFinding')],
    ['dropped', 'reports/report.csv', (file) => rmSync(file)],
    ['added', 'reports/.extra', (file) => writeFileSync(file, '')],
    ['added', 'link', (file) => symlinkSync('manifest.json', file)],
    ['signature', 'SHA256SUMS.sig', (file) => writeFileSync(file, 'junk')],
    ['dropped', 'SHA256SUMS.sig', (file) => rmSync(file)],
    ['dropped', 'SHA256SUMS', (file) => rmSync(file)],
  ])('is found out, also by openssl and sha256sum: %s %s', async (kind, name, tamper) => {
    const { folder, problems, keyFile } = await bundled();
    tamper(join(folder, name));
    expect(await problems(folder)).toEqual([expect.stringContaining(`${kind} ${name}:`)]);
    const { status, output } = checkByHand(folder, keyFile);
    expect(status).not.toBe(0);
    if (kind !== 'signature') expect(output).toContain(name);
  });

  it('is verified as the archive that was downloaded, in which nothing can hide', async () => {
    const { files, problems, w } = await bundled();
    const packed = async (more, cut) => {
      const file = join(w.folder, 'b.tar.gz');
      writeFileSync(
        file,
        (await archive(new Map([...files, ...more.map((name) => [name, Buffer.from('x')])]), 'b')).subarray(0, cut),
      );
      return problems(file);
    };
    expect(await packed([])).toEqual([]);
    expect(await packed(['../outside'])).toEqual(['added ../outside: it is not listed']);
    expect(await packed(['./reports/report.ckl'])).toEqual(['changed reports/report.ckl: it is no plain file']);
    await expect(packed([], 3000)).rejects.toThrow(/is not a bundle: unexpected end/);
  });

  it('names the journal entry or scan that was tampered with, even under a good signature', async () => {
    const { files, problems, resigned } = await bundled();
    const lines = files.get('journal.jsonl').toString().trimEnd().split('\n');
    const found = async (changed) => (await problems(resigned({ 'journal.jsonl': `${changed.join('\n')}\n` }))).join();
    expect(await found(lines.with(4, lines[4].replace('type', 'kind')))).toMatch(/entry 5 was changed/);
    expect(await found(lines.toSpliced(4, 1))).toMatch(/entry 5 was dropped/);
    expect(await found(lines.toSpliced(4, 0, lines[1]))).toMatch(/added before entry 5/);
    expect(await found(lines.slice(0, 9))).toMatch(/entries from 10 to \d+ were dropped/);
    const scan = [...files.keys()].find((name) => name.startsWith('scans/'));
    expect(await problems(resigned({ [scan]: 'pass' }))).toEqual([
      `changed ${scan}: it is not as the journal recorded it`,
    ]);
  });

  it("is consistent, but not confirmed, under a stranger's key", async () => {
    const { problems, resigned } = await bundled();
    const forged = resigned({ 'reports/report.html': 'All is well' }, newKey());
    expect(await verifyBundle(forged)).toMatchObject({ intact: true, signer: { confirmed: false } });
    expect(await problems(forged)).toEqual([expect.stringContaining('signed with another key')]);
    expect(await problems(forged, { head: '0'.repeat(64) })).toEqual([expect.stringContaining('not in its chain')]);
  });

  it("is signed with the site's key, and never with another kind or a silent new one", async () => {
    const { config, report, w } = await bundled();
    const first = (await report('bundle')).signer;
    const withKey = (key) => {
      writeFileSync(join(w.folder, (config.report.key = 'site.pem')), key.export({ type: 'sec1', format: 'pem' }));
      return report('bundle');
    };
    expect((await withKey(newKey())).signer).not.toBe(first);
    await expect(withKey(newKey('prime256v1'))).rejects.toThrow(/not an ECDSA P-384 key/);
    rmSync(join(w.folder, 'keys/signing.pem'));
    expect(() => applianceKey(w.folder)).toThrow(/is gone/);
  });
});

it('reports and verifies a run of another skill from the command line', async () => {
  const { cli, json, home } = configured({ 'a.txt': 'teh end\n' }, '[report]\nbanner = "UNCLASSIFIED"');
  writeFileSync(join(home, 'fix.patch'), patch('a.txt', 'teh end', 'the end'));
  await cli('run', '--no-model', '--rule', 'a.txt', '--fix', 'fix.patch');
  const { chain, after } = await json('report', '-o', 'evidence.tar.gz');
  expect(after).toMatchObject({ pass: 1, open: 0 });
  expect((await cli('report', '--format', 'ckl', '-o', 'x')).stderr).toContain('Use html, bundle.');

  const elsewhere = scratch();
  execFileSync('tar', ['-xzf', join(home, 'evidence.tar.gz'), '-C', elsewhere]);
  const verify = (...args) => commandsIn(elsewhere).cli('verify', 'evidence', ...args);
  const page = join(elsewhere, 'evidence/reports/report.html');
  expect(readFileSync(page, 'utf8')).toMatch(/UNCLASSIFIED[^]*class="added">\+the end/);
  expect(await verify('--head', chain.head)).toMatchObject({ code: 0, stdout: expect.stringContaining('unconfirmed') });
  writeFileSync(page, '');
  const { code, stdout } = await verify('--key', join(home, 'state/keys/signing.pub.pem'));
  expect([code, stdout]).toEqual([1, expect.stringContaining('changed: reports/report.html')]);
});
