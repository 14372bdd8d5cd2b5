import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { afterAll } from 'vitest';

export const STREAM = readFileSync(new URL('stream.xml', import.meta.url), 'utf8');

const folder = mkdtempSync(join(tmpdir(), 'stigwright-content-'));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;

export function saved(data, extension = 'xml') {
  // An earlier test file may have removed it.
  mkdirSync(folder, { recursive: true });
  const file = join(folder, `${count++}.${extension}`);
  writeFileSync(file, data);
  return file;
}

/** `size` overrides what each entry declares of its unpacked size. */
export function zipOf(entries, size?) {
  const numbers = (...pairs) =>
    Buffer.concat(pairs.map(([bytes, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));
  let body = Buffer.alloc(0);
  let directory = Buffer.alloc(0);
  for (const [path, text] of Object.entries(entries)) {
    const [name, data] = [Buffer.from(path), Buffer.from(text)];
    const packed = deflateRawSync(data);
    const shared = numbers(
      [2, 20],
      [2, 0],
      [2, 8],
      [4, 0],
      [4, crc32(data)],
      [4, packed.length],
      [4, size ?? data.length],
      [2, name.length],
      [2, 0],
    );
    directory = Buffer.concat([
      directory,
      numbers([4, 0x02014b50], [2, 20]),
      shared,
      Buffer.alloc(10),
      numbers([4, body.length]),
      name,
    ]);
    body = Buffer.concat([body, numbers([4, 0x04034b50]), shared, name, packed]);
  }
  const total = Object.keys(entries).length;
  return Buffer.concat([
    body,
    directory,
    numbers([4, 0x06054b50], [4, 0], [2, total], [2, total], [4, directory.length], [4, body.length], [2, 0]),
  ]);
}

export function tailoringOf(statements, attributes = 'id="xccdf_site_profile_ours" extends="xccdf_test_profile_stig"') {
  return saved(`<Tailoring xmlns="http://checklists.nist.gov/xccdf/1.2" id="xccdf_site_tailoring_1">
    <benchmark href="/gone/ssg-ds.xml"/><version time="2025-01-01T00:00:00">1</version>
    <Profile ${attributes}><title>Ours</title>${statements}</Profile></Tailoring>`);
}

/** A manual STIG with a rule TEST-01-0000N0 for each check text. */
export function manualOf(
  checks = ['Check the age.', 'Check both halves.', 'Check the screen.', 'Ask the ISSO.'],
  revision = 1,
) {
  const groups = checks.map(
    (check, at) => `<Group id="V-2000${at + 1}0"><title>SRG-OS-000001</title>
    <Rule id="SV-2000${at + 1}0r${revision}_rule" severity="medium" weight="10.0"><version>TEST-01-0000${at + 1}0</version>
    <title>Requirement ${at + 1}</title>
    <description>&lt;VulnDiscussion&gt;Why &lt;user&gt; matters.&lt;/VulnDiscussion&gt;&lt;Documentable&gt;false&lt;/Documentable&gt;</description>
    <reference><identifier>4242</identifier></reference>
    <ident system="http://cyber.mil/legacy">V-7</ident><ident system="http://cyber.mil/cci">CCI-000366</ident>
    <fixtext>Mend it.</fixtext><check system="C-1"><check-content>${check}</check-content></check></Rule></Group>`,
  );
  return `<Benchmark xmlns="http://checklists.nist.gov/xccdf/1.1" id="Test_STIG"><title>Test STIG</title>
    <plain-text id="release-info">Release: ${revision} Benchmark Date: 01 Apr 2026</plain-text><version>2</version>${groups.join('')}</Benchmark>`;
}

/** A bare TestResult from pairs of rule id and result. */
export function resultsOf(verdicts, { time = '2026-05-01T03:00:00', host = 'web1' } = {}) {
  const results = verdicts.map(
    ([id, verdict]) => `<rule-result idref="${id}"><result>${verdict}</result></rule-result>`,
  );
  return `<TestResult xmlns="http://checklists.nist.gov/xccdf/1.2" end-time="${time}" test-system="cpe:/a:redhat:openscap:1.3.7">
    <target>${host}</target><target-address>127.0.0.1</target-address><target-address>192.0.2.7</target-address>${results.join('')}</TestResult>`;
}

export function arfOf(results) {
  return `<arf:asset-report-collection xmlns:arf="urn:arf"><arf:report-requests>${STREAM.replace(/^<\?.*/, '')}</arf:report-requests>
    <arf:reports><arf:report>${results}</arf:report><arf:report><oval_results><results/></oval_results></arf:report></arf:reports></arf:asset-report-collection>`;
}
