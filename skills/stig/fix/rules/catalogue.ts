import { type Item, sha256 } from '../../../../appliance/sdk.js';
import { isConstant, isDormant } from '../../scap/content/dormant.js';
import type { Content, Rule } from '../../scap/content/types.js';
import type { OvalCheck } from '../../scap/oval/types.js';
import { explain } from '../../scap/oval/explain.js';
import { wantsNone } from '../needs/system.js';
import { namesTested, wantedText } from '../../subsystems/evidence.js';
import { PACKAGE_TYPES, UNIT_TYPES } from '../../scap/oval/influence.js';
import { reads } from '../../scap/oval/reads.js';
import type { TestView } from '../../scap/oval/types.js';
import { stageOf } from './stages.js';

const remembered = new WeakMap<OvalCheck[], TestView[]>();

/** What the checks ask of the system, without the tests that only let a rule off. */
export function testsOf(checks: OvalCheck[]): TestView[] {
  const tests =
    remembered.get(checks) ??
    checks
      .map((check) => explain(check, []))
      .flatMap((finding) => (isDormant(finding) ? [] : finding.tests))
      .filter((one) => !one.escape && !isConstant(one));
  remembered.set(checks, tests);
  return tests;
}

export const withCounterparts = (rule: Rule): Rule[] => [rule, ...(rule.counterparts ?? [])];

/** The packages that a rule wants installed, if that is all that it wants. */
export function provides(tests: TestView[]): string[] {
  if (!tests.every((test) => PACKAGE_TYPES.includes(test.type) && test.wanted && test.existence !== 'none_exist'))
    return [];
  return tests.flatMap((test) => test.objects).flatMap(({ entities }) => entities.flatMap((entity) => entity.values));
}

/** The packages that a rule wants removed, and the units that it wants off. */
function removes(tests: TestView[]): string[] {
  const off = tests.filter((test) => test.wanted && /^(?:inactive|masked)\b/m.test(wantedText([test])));
  const absent = tests.every(wantsNone) ? namesTested(tests, PACKAGE_TYPES, 'name') : [];
  return [...absent, ...namesTested(off, UNIT_TYPES, 'unit').map((unit) => unit.replace(/[\\^$]/g, ''))];
}

/** The profile's rules as the harness sees them. */
export class Catalogue {
  readonly items: Item[];
  private readonly rules: Map<string, Rule>;
  private readonly gone: string[];

  /** `waivedParts` go into a rule's revision, so that a new exception wakes it. */
  constructor(content: Content, waivedParts: (rule: Rule) => string[] = () => []) {
    this.rules = new Map(content.rules.map((rule) => [rule.id, rule]));
    const described = content.rules.map((rule) => ({ rule, tests: testsOf(rule.checks) }));
    this.gone = described.flatMap(({ tests }) => removes(tests));
    const providers = new Map(
      described.flatMap(({ rule, tests }) => provides(tests).map((name) => [name, rule.id] as const)),
    );
    this.items = content.rules.map((rule) => {
      const needed = withCounterparts(rule)
        .flatMap(({ conditions }) => conditions)
        .flatMap((check) => reads(check, []).packages)
        .flatMap((name) => providers.get(name) ?? []);
      const required = [...rule.requires.flatMap((anyOf) => anyOf.find((id) => this.rules.has(id)) ?? []), ...needed];
      return {
        id: rule.id,
        name: rule.shortId,
        aliases: [
          ...rule.stigIds,
          ...rule.vulnIds,
          ...rule.svIds,
          ...rule.svIds.map((id) => id.replace(/r\d+_rule$/, '')),
        ],
        title: rule.title,
        severity: rule.severity,
        family: rule.groups.slice(0, 3).at(-1) ?? 'other',
        revision: sha256(JSON.stringify([content.digest, rule.values, rule.fix?.script, ...waivedParts(rule)])),
        ...stageOf(
          withCounterparts(rule).flatMap(({ checks }) => testsOf(checks)),
          rule.checkScript,
        ),
        requires: [...new Set(required)].filter((id) => id !== rule.id),
        conflicts: rule.conflicts.filter((id) => this.rules.has(id)),
        facts: {
          'STIG ID': rule.stigIds,
          'Vuln ID': rule.vulnIds,
          'Rule ID': rule.svIds,
          CCI: rule.ccis,
          'NIST 800-53': rule.nist,
        },
      };
    });
  }

  rule(id: string): Rule {
    const rule = this.rules.get(id);
    if (!rule) throw new Error(`The profile selects no rule ${id}.`);
    return rule;
  }

  /** Whether some rule wants this package, or this unit or the package of its name, gone. */
  unwanted(name: string): boolean {
    const stem = name.replace(/\.(?:service|socket|timer)$/, '');
    return this.gone.some((wanted) => wanted === stem || wanted.startsWith(`${stem}.`));
  }

  has(id: string): boolean {
    return this.rules.has(id);
  }
}
