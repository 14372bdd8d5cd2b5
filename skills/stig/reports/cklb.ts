import { assetOf } from './asset.js';
import { HOST_FIELDS, manualOf, ruleFields } from './checklist.js';
import { clip, toJson, uuid } from './text.js';
import type { Assessment, Finding, Manual } from './types.js';

function rule(
  { requirement, status, details, comments, override, time }: Finding,
  manual: Manual,
  stigUuid: string,
): object {
  return {
    uuid: uuid(stigUuid, requirement.ruleId),
    stig_uuid: stigUuid,
    ...Object.fromEntries(ruleFields(requirement, manual).map(([, name, value]) => [name, value])),
    group_id_src: requirement.vulnId,
    rule_id: requirement.ruleId.replace(/_rule$/, ''),
    classification: 'Unclassified',
    check_content_ref: requirement.checkRef,
    group_tree: [
      { id: requirement.vulnId, title: requirement.groupTitle, description: '<GroupDescription></GroupDescription>' },
    ],
    createdAt: time,
    updatedAt: time,
    status,
    overrides: override ? { severity: override } : {},
    comments: clip(comments),
    finding_details: clip(details),
  };
}

/** A checklist for STIG Viewer 3. */
export function writeCklb(assessment: Assessment): string {
  const manual = manualOf(assessment);
  const { marking, title } = assessment;
  const host = assetOf(assessment.host);
  const stigUuid = uuid(host.name, assessment.time, manual.id);
  return toJson({
    // The format has no field for a marking.
    title: `${marking ? `(${marking}) ` : ''}${title ?? `${host.name} ${manual.id}`}`,
    id: uuid(stigUuid, 'checklist'),
    cklb_version: '1.0',
    active: false,
    mode: 2,
    has_path: true,
    target_data: Object.fromEntries(HOST_FIELDS.map(([field, , name]) => [name, host[field]])),
    stigs: [
      {
        stig_name: manual.title,
        display_name: manual.title.replace(/\s*Security Technical Implementation Guide.*/, ''),
        stig_id: manual.id,
        // DISA's schema has no such field, but STIG Manager reads every release as V0 without it.
        version: manual.version,
        release_info: manual.releaseInfo,
        uuid: stigUuid,
        reference_identifier: manual.targetKey,
        size: assessment.findings.length,
        rules: assessment.findings.map((finding) => rule(finding, manual, stigUuid)),
      },
    ],
  });
}
