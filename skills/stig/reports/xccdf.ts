import type { RuleResult } from '../scap/content/types.js';
import { XCCDF } from '../scap/content/tailoring.js';
import { DECLARATION, leaf, tag } from '../xml/write.js';
import { assetOf } from './asset.js';
import { VERDICTS, statusOf } from './details.js';
import { clip, oneLine, paragraphs } from './text.js';
import type { Assessment, Finding } from './types.js';

/** A manual STIG is XCCDF 1.1, whose ids lack the prefix that 1.2 and STIG Manager want. */
function prefixed(kind: string, id: string): string {
  return id.startsWith('xccdf_') ? id : `xccdf_mil.disa.stig_${kind}_${id}`;
}

/** The scanner's own word, unless a person has given another status. */
function resultOf({ status, verdict }: Finding): RuleResult {
  return status === statusOf(verdict) ? verdict : VERDICTS[status];
}

/** XCCDF's way to keep a person's status apart from the scanner's verdict. */
function override(finding: Finding): string {
  const { verdict, answer, time } = finding;
  if (resultOf(finding) === verdict) return '';
  return tag(
    'override',
    {
      time: answer?.answered ? `${answer.answered}T00:00:00Z` : time,
      authority: answer?.author ?? 'An older checklist',
    },
    leaf('old-result', verdict),
    leaf('new-result', resultOf(finding)),
    leaf('remark', clip(answer?.comment ?? finding.comments)),
  );
}

function ruleResult(finding: Finding): string {
  const { requirement, details, comments, time } = finding;
  const { ruleId, stigId, severity, ccis } = requirement;
  const message = clip(paragraphs([comments, details]));
  return tag(
    'rule-result',
    { idref: prefixed('rule', ruleId), version: stigId || undefined, severity, time },
    leaf('result', resultOf(finding)),
    override(finding),
    ...ccis.map((cci) => leaf('ident', cci, { system: 'http://cyber.mil/cci' })),
    message && leaf('message', message, { severity: 'info' }),
  );
}

function score(findings: Finding[]): string {
  const graded = findings.map(resultOf).filter((result) => ['pass', 'fail', 'error', 'unknown'].includes(result));
  const passed = graded.filter((result) => result === 'pass').length;
  return leaf('score', String(passed), { system: 'urn:xccdf:scoring:flat-unweighted', maximum: String(graded.length) });
}

/** A bare TestResult, with the statuses of the checklist. */
export function writeXccdf(assessment: Assessment): string {
  const { manual, benchmark, host, time, scanner, marking, notice, findings } = assessment;
  const { name, ip, fqdn, mac } = assetOf(host);
  const id = prefixed('benchmark', manual?.id ?? benchmark.id);
  const facts = Object.entries({ host_name: name, fqdn, mac })
    .filter(([, value]) => value)
    .map(([key, value]) => leaf('fact', value, { name: `urn:xccdf:fact:asset:identifier:${key}`, type: 'string' }));
  const lines = [
    tag('benchmark', { href: id, id }),
    marking && leaf('remark', oneLine(marking)),
    notice && leaf('remark', oneLine(notice)),
    leaf('target', name),
    ip && leaf('target-address', ip),
    tag('target-facts', {}, ...facts),
    ...findings.map(ruleResult),
    score(findings),
  ];
  const attributes = {
    xmlns: XCCDF,
    id: 'xccdf_stigwright_testresult_final',
    'end-time': time,
    'test-system': oneLine(scanner),
  };
  return `${DECLARATION}${tag('TestResult', attributes, `\n${lines.filter(Boolean).join('\n')}\n`)}\n`;
}
