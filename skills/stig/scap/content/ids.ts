import type { Rule } from './types.js';
import { children, childText, textOf, type Element } from '../../xml/parse.js';

// References are known by their text, because the addresses that SSG gives them keep changing.
const STIG_ID = /^(?!SRG-)[A-Z][A-Z\d]{1,9}-[A-Z\d]{2}-\d{6}$/i;
const VULN_ID = /^V-\d+$/i;
const SV_ID = /^SV-\d+(r\d+)?(_rule)?$/i;
const CCI = /^CCI-\d{6}$/i;
const NIST = /^(AC|AT|AU|CA|CM|CP|IA|IR|MA|MP|PE|PL|PM|PS|PT|RA|SA|SC|SI|SR)-\d+(?![\d-])/;

export type Identifiers = Pick<Rule, 'stigIds' | 'vulnIds' | 'svIds' | 'ccis' | 'nist'>;

/** Drops the prefix that XCCDF 1.2 puts before every id. */
export function shortId(id: string): string {
  return id.replace(/^xccdf_[^_]+_(benchmark|profile|group|rule|value)_/i, '');
}

export function isIdentifier(text: string): boolean {
  return [STIG_ID, VULN_ID, SV_ID, CCI, NIST].some((pattern) => pattern.test(text));
}

export function unique<T>(items: T[]): T[] {
  return [...new Set(items)];
}

/** Of a `Rule`, or of a `rule-result`. DISA's old numbers, kept as legacy idents, are not the rule's. */
export function identifiersOf(rule: Element, groupIds: string[] = []): Identifiers {
  const own = shortId(rule.attributes.id ?? rule.attributes.idref ?? '');
  const version = childText(rule, 'version') || (rule.attributes.version ?? '');
  const cited = [...children(rule, 'reference'), ...children(rule, 'ident')]
    .filter((node) => !node.attributes.system?.includes('legacy'))
    .map((node) => textOf(node).trim());
  const texts = [own, version, ...groupIds.map(shortId), ...cited];
  const matching = (pattern: RegExp): string[] =>
    texts.filter((text) => pattern.test(text)).map((text) => text.toUpperCase());
  const svIds = unique(matching(SV_ID).map((id) => id.replace(/R\d.*|_RULE/, (tail) => tail.toLowerCase())));
  const vulnIds = matching(VULN_ID);
  return {
    stigIds: SV_ID.test(own) && version ? [version.toUpperCase()] : unique(matching(STIG_ID)),
    // Since 2020 a rule and its group share one number of six digits; SSG cites only the rule's.
    vulnIds: unique(vulnIds.length > 0 ? vulnIds : svIds.flatMap((id) => /V-2\d{5}/.exec(id)?.[0] ?? [])),
    svIds,
    ccis: unique(matching(CCI)),
    nist: unique(cited.filter((text) => NIST.test(text))),
  };
}

/** `SV-257777r1155676_rule` without the part that moves between releases. */
export function withoutRevision(id: string): string {
  return id.replace(/^(SV-\d+)(r\d+)?(_rule)?$/i, '$1');
}

/** The release of a manual's rule that these checks were written for, where it is not this one. */
export function otherRevision(ruleId: string, checks: Pick<Rule, 'svIds'>[]): string | undefined {
  const cited = checks.flatMap(({ svIds }) => svIds).filter((id) => withoutRevision(id) === withoutRevision(ruleId));
  return cited.includes(ruleId) ? undefined : cited[0];
}
