import type { RuleStanding, Severity } from '../../../appliance/sdk.js';
import type { Rule, RuleResult } from '../scap/content/types.js';

export interface Host {
  name: string;
  fqdn?: string;
  ip?: string;
  mac?: string;
  /** The rest are a person's entries in an older checklist. */
  role?: string;
  comment?: string;
  assetType?: string;
  techArea?: string;
  webOrDatabase?: boolean;
  site?: string;
  instance?: string;
}

/** What became of one of the content's rules. */
export interface Outcome extends Pick<
  Rule,
  | 'id'
  | 'shortId'
  | 'title'
  | 'severity'
  | 'description'
  | 'fixText'
  | 'stigIds'
  | 'vulnIds'
  | 'svIds'
  | 'ccis'
  | 'nist'
> {
  verdict: RuleResult;
  /** What was found, and what was done. */
  details?: string;
  /** What is wrong, in short, and when that was first seen, in ISO 8601. */
  unmet?: string[];
  since?: string;
  /** A waived rule that fails stays open: the waiver is its justification. */
  waiver?: { reason: string; owner: string; expires: string };
  open?: { owner: string; reason: string; wake: string };
}

export interface Scan {
  source: string;
  host: Host;
  /** When it ended, in ISO 8601. */
  time: string;
  /** A CPE name, such as `cpe:/a:redhat:openscap:1.3.7`. */
  scanner: string;
  benchmark: { id: string; version: string };
  /** The rules of the profile; those that a tailoring took out of it are `notselected`. */
  outcomes: Outcome[];
}

/** One row of a checklist. */
export interface Requirement {
  stigId: string;
  vulnId: string;
  /** As its benchmark has it: SV-257777r1155676_rule in a manual STIG. */
  ruleId: string;
  groupTitle: string;
  title: string;
  severity: Severity;
  weight: string;
  discussion: string;
  checkText: string;
  checkRef: { name: string; href: string };
  fixText: string;
  ccis: string[];
  legacyIds: string[];
  /** DISA's description as written, whose escaped tags hold the lesser fields. */
  tagged: string;
}

export interface Manual {
  id: string;
  title: string;
  description: string;
  version: string;
  /** Release: 8 Benchmark Date: 01 Apr 2026 */
  releaseInfo: string;
  fileName: string;
  targetKey: string;
  requirements: Requirement[];
}

/** In CKLB's words. */
export type Status = 'not_a_finding' | 'open' | 'not_applicable' | 'not_reviewed';

/** What a checklist says of a requirement. */
export interface Answer {
  status: Status;
  details: string;
  comments: string;
  override?: { severity: Exclude<Severity, 'unknown'>; reason: string };
}

export interface Finding extends Answer {
  requirement: Requirement;
  /** The scanner's, merged over `outcomes`. `status` differs from it only by a person's answer. */
  verdict: RuleResult;
  outcomes: Outcome[];
  /** Of the scan that gave the verdict. */
  time: string;
  /** NIST SP 800-53, such as AC-2(1). */
  controls: string[];
  /** A person's answer gives the status, or has woken. No older checklist outranks that. */
  answer?: RuleStanding['answer'];
}

/** The input of every writer. */
export interface Assessment extends Pick<Scan, 'host' | 'time' | 'scanner' | 'benchmark'> {
  /** Without one there is a finding for each of the content's rules, and no checklist can be written. */
  manual?: Manual;
  /** The classification banner. */
  marking?: string;
  /** The name that a person gave an older checklist. */
  title?: string;
  /** What every reader must be told before the results: that they are a clone's. */
  notice?: string;
  dueDays: number[];
  findings: Finding[];
  /** For whoever runs the export; no writer uses them. */
  warnings: string[];
}

/** A CKL or CKLB as read. */
export interface Checklist {
  source: string;
  host: Host;
  marking?: string;
  title?: string;
  entries: (Answer & { stigId: string; checkText: string })[];
}
