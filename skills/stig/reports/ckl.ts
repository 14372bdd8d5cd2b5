import { DECLARATION, leaf, tag } from '../xml/write.js';
import { assetOf } from './asset.js';
import { CKL_STATUS, HOST_FIELDS, manualOf, ruleFields } from './checklist.js';
import { clip, printable, uuid } from './text.js';
import type { Assessment, Finding, Manual } from './types.js';

/** In the order given, which for every caller is the schema's. */
function leaves(fields: Record<string, string | undefined>): string[] {
  return Object.entries(fields).flatMap(([name, text]) => (text === undefined ? [] : leaf(name, printable(text))));
}

function block(name: string, lines: string[]): string {
  return tag(name, {}, `\n${lines.join('\n')}\n`);
}

function vuln({ requirement, status, details, comments, override }: Finding, manual: Manual, stigUuid: string): string {
  const data = {
    ...Object.fromEntries(ruleFields(requirement, manual).map(([name, , value]) => [name, value])),
    Check_Content_Ref: requirement.checkRef.name,
    Class: 'Unclass',
    STIGRef: `${manual.title} :: Version ${manual.version}, ${manual.releaseInfo}`,
    STIG_UUID: stigUuid,
  };
  return block('VULN', [
    ...Object.entries(data).flatMap(([name, values]) =>
      [values].flat().map((value) => tag('STIG_DATA', {}, ...leaves({ VULN_ATTRIBUTE: name, ATTRIBUTE_DATA: value }))),
    ),
    ...leaves({
      STATUS: CKL_STATUS[status],
      FINDING_DETAILS: clip(details),
      COMMENTS: clip(comments),
      SEVERITY_OVERRIDE: override?.severity ?? '',
      SEVERITY_JUSTIFICATION: override?.reason ?? '',
    }),
  ]);
}

function stigInfo(manual: Manual, stigUuid: string, customname?: string): string {
  const info = {
    version: manual.version,
    classification: 'UNCLASSIFIED',
    customname,
    stigid: manual.id,
    description: manual.description,
    filename: manual.fileName,
    releaseinfo: manual.releaseInfo,
    title: manual.title,
    uuid: stigUuid,
    notice: 'terms-of-use',
    source: 'STIG.DOD.MIL',
  };
  return block(
    'STIG_INFO',
    Object.entries(info).map(([name, value]) => tag('SI_DATA', {}, ...leaves({ SID_NAME: name, SID_DATA: value }))),
  );
}

/** A checklist for STIG Viewer 2. */
export function writeCkl(assessment: Assessment): string {
  const manual = manualOf(assessment);
  const host = assetOf(assessment.host);
  const stigUuid = uuid(host.name, assessment.time, manual.id);
  // The schema has two fields that are not the host's own among those that are.
  const asset = HOST_FIELDS.flatMap(([field, name]) =>
    leaves({
      MARKING: field === 'name' ? assessment.marking : undefined,
      TARGET_KEY: field === 'webOrDatabase' ? manual.targetKey : undefined,
      [name]: String(host[field]),
    }),
  );
  const stig = block('iSTIG', [
    stigInfo(manual, stigUuid, assessment.title),
    ...assessment.findings.map((finding) => vuln(finding, manual, stigUuid)),
  ]);
  return `${DECLARATION}${block('CHECKLIST', [block('ASSET', asset), block('STIGS', [stig])])}\n`;
}
