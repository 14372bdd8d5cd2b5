/** Lays the profile's rules over DISA's manual STIG, whose rules and severities the auditor goes by. */
import { type Item, Refusal, SEVERITIES, groupBy } from '../../../../appliance/sdk.js';
import type { Manual, Requirement } from '../types.js';
import { otherRevision, withoutRevision } from '../../scap/content/ids.js';
import type { Rule } from '../../scap/content/types.js';

export interface Covered {
  requirement: Requirement;
  /** The ids of its items. */
  items: string[];
  /** Why a pass of the content's rules would not settle it. */
  doubt?: string;
  /** Why none of their verdicts but a failure would. */
  gap?: string;
}

const aliasesOf = ({ vulnId, ruleId }: Requirement): string[] =>
  [vulnId, ruleId, withoutRevision(ruleId)].filter(Boolean);

export class Coverage {
  readonly requirements: Covered[];
  /** One for each requirement that the profile has no rule for. */
  readonly ownItems: Item[] = [];
  private readonly byItem: Map<string, Covered[]>;

  constructor(
    readonly manual: Manual,
    rules: Rule[],
    leftOut: Rule[],
  ) {
    const byStigId = groupBy(rules, ({ stigIds }) => stigIds);
    const unselected = groupBy(leftOut, ({ stigIds }) => stigIds);
    this.requirements = manual.requirements.map((requirement) => {
      const own = byStigId.get(requirement.stigId.toUpperCase()) ?? [];
      if (own.length === 0) {
        this.ownItems.push(itemFor(requirement));
        return { requirement, items: [requirement.stigId] };
      }
      const revision = otherRevision(requirement.ruleId, own);
      const doubt =
        revision && `The scanner passes it by a check that was written for ${revision}, another release of this rule.`;
      const missed = unselected.get(requirement.stigId.toUpperCase())?.map(({ shortId }) => shortId);
      const gap = missed && `The scanner checks only a part of it, since the profile leaves out ${missed.join(', ')}.`;
      return { requirement, items: own.map(({ id }) => id), doubt, gap };
    });
    if (this.ownItems.length === this.requirements.length) {
      throw new Refusal(
        `No rule of the profile is in ${manual.title}.`,
        'Set stig.content.manual to the STIG of the same product.',
      );
    }
    this.byItem = groupBy(this.requirements, ({ items }) => items);
  }

  get title(): string {
    const { title, version, releaseInfo } = this.manual;
    return `${title}, V${version}R${/\d+/.exec(releaseInfo)?.[0] ?? '?'}`;
  }

  /** The requirements that an item counts towards. */
  of(item: string): Covered[] {
    return this.byItem.get(item) ?? [];
  }

  /** The same item, with what it counts towards and the gravest of their severities. */
  rate(item: Item): Item {
    const requirements = this.of(item.id).map(({ requirement }) => {
      const { stigId: id, title, severity } = requirement;
      return { id, title, severity, aliases: aliasesOf(requirement) };
    });
    const severity = SEVERITIES.find((level) => requirements.some((one) => one.severity === level)) ?? item.severity;
    return { ...item, severity, requirements };
  }
}

function itemFor(requirement: Requirement): Item {
  const { stigId, vulnId, ruleId, title, severity, ccis } = requirement;
  return {
    ...{ id: stigId, name: stigId, aliases: [stigId, ...aliasesOf(requirement)], title, severity, family: 'manual' },
    ...{ revision: ruleId, stage: 0, requires: [], conflicts: [] },
    facts: { 'STIG ID': [stigId], 'Vuln ID': [vulnId], 'Rule ID': [ruleId], CCI: ccis },
  };
}
