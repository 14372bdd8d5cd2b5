import type { OvalCheck } from '../oval/types.js';
import type { Severity } from '../../../../appliance/sdk.js';
import type { Element } from '../../xml/parse.js';

/** A rule with the profile's values and the tailoring applied. Prose is plain text. */
export interface Rule {
  id: string;
  /** SSG's id without its prefix; for DISA's content, the STIG ID. */
  shortId: string;
  title: string;
  severity: Severity;
  description: string;
  fixText: string;
  /** What the content's authors say of it, such as why it has no fix. */
  warnings?: string[];
  /** The profile has it reported without a verdict, and the scanner does not run its fix. */
  unscored?: boolean;
  stigIds: string[];
  /** V-257777 */
  vulnIds: string[];
  /** SV-257777r1155676_rule */
  svIds: string[];
  ccis: string[];
  nist: string[];
  /** Short ids of the enclosing groups, outermost first. */
  groups: string[];
  /** Rule ids. Of each inner list, one must hold. */
  requires: string[][];
  conflicts: string[];
  /** The XCCDF values that its checks and fix use, by short id. */
  values: Record<string, string>;
  /** The content's own bash fix, with values filled in. */
  fix?: { script: string };
  /** Empty where the rule has no check in OVAL. */
  checks: OvalCheck[];
  /** Where it has none in OVAL, the script that checks it. Only a scanner with the plug-in for scripts runs that. */
  checkScript?: string;
  /** The definitions that decide whether it applies: its own platforms and its groups', not the benchmark's. */
  conditions: OvalCheck[];
  /** The second content's rules for the same STIG ID. They lend their fixes, and must pass too. */
  counterparts?: Rule[];
}

export interface Content {
  /** The XML as the scanner must get it: unzipped, in UTF-8. */
  xml: Buffer;
  digest: string;
  /** Of the data stream, such as "1.3". */
  scapVersion: string;
  benchmark: { id: string; title: string; version: string; platforms: string[] };
  profile: { id: string; title: string };
  /** What the scanner must be given beside `xml` for `profile.id` to mean what it means here. */
  tailoring?: Buffer;
  /** The selected rules, in document order. */
  rules: Rule[];
  /** Those of the content's STIG profile that this one does not select. */
  leftOut(): Rule[];
  /** A small data stream with only these rules, their checks, conditions and values. It needs no profile. */
  slice(ruleIds: string[]): Buffer;
  /** The content that the counterparts are from. */
  second?: Content;
}

export type RuleResult =
  'pass' | 'fail' | 'error' | 'unknown' | 'notapplicable' | 'notchecked' | 'notselected' | 'informational' | 'fixed';

export interface Results {
  verdicts: Map<string, RuleResult>;
  /** The `oval_results` elements, where the file holds any. */
  oval: Element[];
}
