import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import Ajv from 'ajv';
import Ajv2019 from 'ajv/dist/2019.js';
import addFormats from 'ajv-formats';
import { beforeEach, describe, expect, it } from 'vitest';
import { validateXML } from 'xmllint-wasm';
import { inspectContent } from '../../../skills/stig/scap/content/inspect.js';
import { loadContent } from '../../../skills/stig/scap/content/load.js';
import { readResults } from '../../../skills/stig/scap/content/results.js';
import { Abilities } from '../../../skills/stig/scap/scan/abilities.js';
import { assess } from '../../../skills/stig/reports/assess.js';
import { carry } from '../../../skills/stig/reports/carry.js';
import { readCciList } from '../../../skills/stig/reports/controls.js';
import { statusOf } from '../../../skills/stig/reports/details.js';
import { WRITERS } from '../../../skills/stig/reports/formats.js';
import { readManual } from '../../../skills/stig/reports/manual/read.js';
import { checklistIn, readChecklist } from '../../../skills/stig/reports/read.js';
import { readScan } from '../../../skills/stig/reports/scan.js';
import { csvRows, HOSTILE, imported, tally } from '../../skills/stig/reports/readers.js';

const sample = (path) => fileURLToPath(new URL(`../../../../shared/samples/${path}`, import.meta.url));
const text = (path) => readFileSync(sample(path), 'utf8');
const RHEL = 'manual/disa-stig-rhel9-v2r9-xccdf-manual.xml';
const V2R3 = 'manual/U_CAN_Ubuntu_22-04_LTS_STIG_V2R3_Manual-xccdf.xml';
const V2R8 = 'manual/disa-stig-ubuntu2204-v2r8-xccdf-manual.xml';
const RESULTS = 'results/openscap-stig-viewer-rhel9-ssg.xml';
const now = new Date(0);

beforeEach(({ skip }) => skip(!existsSync(sample(RHEL)), "DISA's and NIST's sample files are not on this machine"));

describe('published files', () => {
  it.each([
    [RHEL, 445, { high: 28, medium: 402, low: 15 }],
    [V2R8, 188, { high: 16, medium: 155, low: 17 }],
    [V2R3, 179, { high: 14, medium: 148, low: 17 }],
  ])('%s has %i rules', async (path, rules, severities) => {
    expect((await inspectContent(sample(path))).benchmarks).toMatchObject([{ rules, severities }]);
    expect(tally((await readManual(sample(path))).requirements.map(({ severity }) => severity))).toEqual(severities);
  });

  it("finds the manual in DISA's zip", async () => {
    const manual = await readManual(sample('manual/U_ASD_V5R2_STIG.zip'));
    expect([manual.fileName, manual.requirements.length]).toEqual(['U_ASD_STIG_V5R2_Manual-xccdf.xml', 286]);
  });

  it.each([
    ['scap/disa-stig-rhel9-v2r9-xccdf-scap.xml', '1.3', 392, 392],
    ['scap/U_CAN_Ubuntu_22-04_LTS_V2R6_STIG_SCAP_1-4_Benchmark-enhancedV9-signed.zip', '1.4', 188, 175],
  ])('%s is SCAP %s with %i rules, %i of them with OVAL, and no fix', async (path, version, total, automated) => {
    const { scapVersion, rules } = await loadContent({ file: sample(path) });
    expect([scapVersion, rules.length, rules.filter(({ checks }) => checks.length > 0).length]).toEqual([
      version,
      total,
      automated,
    ]);
    expect(rules.filter(({ fix, description }) => fix || description.includes('VulnDiscussion'))).toEqual([]);
  });

  it("names the test that OpenSCAP lacks, in DISA's enhanced benchmark alone", async () => {
    const abilities = new Abilities();
    abilities.learn(execFileSync('oscap', ['--version']).toString());
    const lacksIn = async (path) =>
      new Set(
        (await loadContent({ file: sample(path) })).rules.flatMap(({ checks }) => abilities.lackFor(checks) ?? []),
      );
    expect(await lacksIn('scap/disa-stig-rhel9-v2r9-xccdf-scap.xml')).toEqual(new Set());
    expect(await lacksIn('scap/U_CAN_Ubuntu_22-04_LTS_V2R6_STIG_SCAP_1-4_Benchmark-enhancedV9-signed.zip')).toEqual(
      new Set(['OpenSCAP cannot run its shellcommand_test']),
    );
  });

  it("counts OpenSCAP's results", () => {
    const { verdicts } = readResults(readFileSync(sample(RESULTS)), RESULTS);
    expect(tally([...verdicts.values()])).toEqual({
      fail: 212,
      pass: 156,
      notapplicable: 47,
      error: 31,
      notchecked: 11,
      notselected: 3,
      unknown: 1,
    });
  });

  it.each(['ckl', 'cklb'])("reads STIG Manager's %s as its own parser does", async (format) => {
    const path = `checklists/stigmanager-multi-stig.${format}`;
    const { entries } = await readChecklist(sample(path));
    const { reviews } = imported(format, text(path));
    expect(entries).toHaveLength(text(path).split(/<VULN>|"rule_id_src"/).length - 1);
    expect(entries.slice(0, 10)).toMatchObject(
      reviews.map(({ result, detail, comment }) => ({ status: statusOf(result), details: detail, comments: comment })),
    );
  });

  it("reads STIG Viewer's severity overrides", async () => {
    const { entries } = await readChecklist(sample('checklists/stigviewer2.17-overrides.ckl'));
    expect(entries[0]).toMatchObject({ status: 'not_applicable', override: { severity: 'medium' } });
  });

  it.each(['ckl', 'cklb'])('carries answers in %s from Ubuntu 22.04 V2R3 to V2R8', async (format) => {
    const [old, next] = [await readManual(sample(V2R3)), await readManual(sample(V2R8))];
    const blank = assess({ manual: old, scans: [], now });
    const findings = blank.findings.map((finding) => ({
      ...finding,
      status: 'not_a_finding',
      comments: finding.requirement.stigId,
    }));
    const checklist = checklistIn({ text: WRITERS[format]({ ...blank, findings }), source: 'old' });
    const { assessment, carried, review } = carry(assess({ manual: next, scans: [], now }), checklist);
    expect([carried, tally(review.map(({ cause }) => cause))]).toEqual([162, { changed: 17 }]);
    expect(assessment.findings.filter(({ comments, requirement }) => comments === requirement.stigId)).toHaveLength(
      162,
    );
  });
});

describe.each(['real results', 'hostile text', 'no results'])('an export of %s', (kind) => {
  let made;
  async function build() {
    const scans = kind === 'no results' ? [] : [await readScan(sample(RESULTS))];
    const cciControls = await readCciList(sample('cci/disa-cci-list.xml'));
    const plain = assess({ manual: await readManual(sample(RHEL)), scans, cciControls, marking: 'CUI', now });
    if (kind !== 'hostile text') return plain;
    const words = { details: HOSTILE, comments: HOSTILE, override: { severity: 'low', reason: HOSTILE } };
    const findings = plain.findings.map((finding) => ({
      ...finding,
      ...words,
      requirement: { ...finding.requirement, title: HOSTILE },
    }));
    return { ...plain, findings, marking: HOSTILE, host: { name: HOSTILE, ip: HOSTILE, role: HOSTILE } };
  }
  const assessment = () => (made ??= build());

  /** Counted from the two files' text, without the product's readers. */
  function expected() {
    const results = new Map(
      [...text(RESULTS).matchAll(/idref="((SV-\d+)\w*)[^>]*>\s*<result>(pass|fail|notapplicable)</g)].map(
        ([, checked, id, verdict]) => [id, { checked, verdict }],
      ),
    );
    return [...text(RHEL).matchAll(/<Rule id="((SV-\d+)\w+)"[^]*?<check-content>([^]*?)<\//g)].map(
      ([, ruleId, id, check]) => {
        const { checked, verdict = 'notchecked' } = (kind !== 'no results' && results.get(id)) || {};
        const unexempt = verdict === 'notapplicable' && !/not applicable|does not apply|is N\/?A\b/i.test(check);
        return [ruleId, unexempt || (verdict === 'pass' && checked !== ruleId) ? 'notchecked' : verdict];
      },
    );
  }

  function errorsOf(ajv, schema, document) {
    const validate = addFormats(ajv).compile(JSON.parse(text(`schemas/${schema}`)));
    validate(document);
    return (validate.errors ?? []).map(
      ({ instancePath, message, params }) => `${instancePath} ${params.additionalProperty ?? message}`,
    );
  }

  it.each(['ckl', 'cklb', 'xccdf'])('is imported by STIG Manager from %s, row for row', async (format) => {
    const { benchmarkId, revisionStr, reviews } = imported(format, WRITERS[format](await assessment()));
    expect([benchmarkId, revisionStr, reviews.length]).toEqual([
      'RHEL_9_STIG',
      format === 'xccdf' ? null : 'V2R9',
      445,
    ]);
    expect(reviews.map(({ ruleId, result }) => [ruleId, result])).toEqual(expected());
  });

  it("is valid by DISA's CKL schema", async () => {
    const xml = WRITERS.ckl(await assessment());
    const { valid, errors } = await validateXML({
      xml,
      schema: text('schemas/U_Checklist_Schema_V2.xsd'),
      maxMemoryPages: 4096,
    });
    expect([valid, errors]).toEqual([true, []]);
  });

  it("is valid by DISA's CKLB schema, but for the version that STIG Manager needs", async () => {
    const document = JSON.parse(WRITERS.cklb(await assessment()));
    expect(
      errorsOf(new Ajv2019({ strict: false, allErrors: true }), 'SV3_CKLB_1_0_JSON_SCHEMA.json', document),
    ).toEqual(['/stigs/0 version']);
  });

  it("is valid by NIST's OSCAL schema", async () => {
    const document = JSON.parse(WRITERS.oscal(await assessment()));
    expect(errorsOf(new Ajv({ strict: false }), 'oscal_assessment-results_schema-1.2.1.json', document)).toEqual([]);
    expect(document['assessment-results'].results[0].observations).toHaveLength(445);
  });

  it('has a POA&M row with a control for each failure', async () => {
    const rows = csvRows(WRITERS.poam(await assessment())).slice(1);
    expect(rows.filter(([control]) => /^[A-Z]{2}-\d/.test(control))).toHaveLength(
      expected().filter(([, verdict]) => verdict === 'fail').length,
    );
  });
});
