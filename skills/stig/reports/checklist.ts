/** What CKL and CKLB both hold, and what each calls it. */
import { Refusal } from '../../../appliance/sdk.js';
import { disaField } from '../scap/content/prose.js';
import type { Assessment, Host, Manual, Requirement, Status } from './types.js';

export const CKL_STATUS: Record<Status, string> = {
  not_a_finding: 'NotAFinding',
  open: 'Open',
  not_applicable: 'Not_Applicable',
  not_reviewed: 'Not_Reviewed',
};

/** A host's fields by their names in CKL and in CKLB, in the order of CKL's schema. */
export const HOST_FIELDS: [field: keyof Host, ckl: string, cklb: string][] = [
  ['role', 'ROLE', 'role'],
  ['assetType', 'ASSET_TYPE', 'target_type'],
  ['name', 'HOST_NAME', 'host_name'],
  ['ip', 'HOST_IP', 'ip_address'],
  ['mac', 'HOST_MAC', 'mac_address'],
  ['fqdn', 'HOST_FQDN', 'fqdn'],
  ['comment', 'TARGET_COMMENT', 'comments'],
  ['techArea', 'TECH_AREA', 'technology_area'],
  ['webOrDatabase', 'WEB_OR_DATABASE', 'is_web_database'],
  ['site', 'WEB_DB_SITE', 'web_db_site'],
  ['instance', 'WEB_DB_INSTANCE', 'web_db_instance'],
];

type RuleField = [ckl: string, cklb: string, value: string | string[]];

/** What a row repeats of the manual. */
export function ruleFields(rule: Requirement, manual: Manual): RuleField[] {
  // DISA keeps these as tags in the description.
  const tagged = (name: string): string => disaField(rule.tagged, name);
  return [
    ['Vuln_Num', 'group_id', rule.vulnId],
    ['Severity', 'severity', rule.severity],
    ['Group_Title', 'group_title', rule.groupTitle],
    ['Rule_ID', 'rule_id_src', rule.ruleId],
    ['Rule_Ver', 'rule_version', rule.stigId],
    ['Rule_Title', 'rule_title', rule.title],
    ['Vuln_Discuss', 'discussion', rule.discussion],
    ['Check_Content', 'check_content', rule.checkText],
    ['Fix_Text', 'fix_text', rule.fixText],
    ['IA_Controls', 'ia_controls', tagged('IAControls')],
    ['False_Positives', 'false_positives', tagged('FalsePositives')],
    ['False_Negatives', 'false_negatives', tagged('FalseNegatives')],
    ['Documentable', 'documentable', tagged('Documentable')],
    ['Mitigations', 'mitigations', tagged('Mitigations')],
    ['Potential_Impact', 'potential_impacts', tagged('PotentialImpacts')],
    ['Third_Party_Tools', 'third_party_tools', tagged('ThirdPartyTools')],
    ['Mitigation_Control', 'mitigation_control', tagged('MitigationControl')],
    ['Responsibility', 'responsibility', tagged('Responsibility')],
    ['Security_Override_Guidance', 'security_override_guidance', tagged('SeverityOverrideGuidance')],
    ['Weight', 'weight', rule.weight],
    ['TargetKey', 'reference_identifier', manual.targetKey],
    ['LEGACY_ID', 'legacy_ids', rule.legacyIds],
    ['CCI_REF', 'ccis', rule.ccis],
  ];
}

export function manualOf({ manual }: Assessment): Manual {
  if (manual) return manual;
  throw new Refusal(
    "A checklist is built from DISA's manual STIG, and none was given.",
    "Add --manual with DISA's STIG zip for this product, or the *_Manual-xccdf.xml inside it.",
  );
}
