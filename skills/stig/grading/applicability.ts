/**
 * Content passes over a rule whose program is absent, and DISA seldom does. So the scanner's "not applicable" stands
 * only where the manual grants it.
 */
import type { Grade } from '../../../appliance/sdk.js';
import type { Coverage, Covered } from '../reports/manual/coverage.js';
import { appliesEverywhere, excusesPackage, exemptionsIn } from '../reports/manual/exemptions.js';
import { provides, testsOf, withCounterparts } from '../fix/rules/catalogue.js';
import type { Content, Rule } from '../scap/content/types.js';
import { PACKAGE_TYPES } from '../scap/oval/influence.js';
import type { TestView } from '../scap/oval/types.js';
import { type Files, namesTested } from '../subsystems/evidence.js';

type Guest = Pick<Files, 'value'>;

/** The packages and file systems that the tests want to be there, as resources. */
function componentsIn(tests: TestView[]): string[] {
  const present = tests.filter(({ wanted, existence, states }) => wanted && existence !== 'none_exist' && !states[0]);
  return [
    ...namesTested(present, PACKAGE_TYPES, 'name').map((name) => `package:${name}`),
    ...namesTested(present, ['partition'], 'mount_point').map((path) => `mount:${path}`),
  ];
}

const inWords = (components: string[]): string =>
  components.map((one) => one.replace('package:', 'the package ').replace('mount:', 'a file system at ')).join(' or ');

export class Applicability {
  /** The ids of the rules that the scanner last passed over. */
  private readonly passedOver = new Set<string>();
  private required?: Set<string>;

  constructor(
    private readonly content: Pick<Content, 'rules' | 'leftOut'>,
    private readonly coverage?: Pick<Coverage, 'of'>,
  ) {}

  /** The same grades, in the order of their rules, but for each "not applicable" that does not stand. */
  regrade(rules: Rule[], grades: Grade[], guest: Guest): Grade[] {
    for (const { item, verdict } of grades) {
      if (verdict === 'not_applicable') this.passedOver.add(item);
      else this.passedOver.delete(item);
    }
    return grades.map((grade, at) => {
      const rule = rules[at];
      if (!rule || grade.verdict !== 'not_applicable') return grade;
      const lacking = this.lacking(rule, guest);
      if (lacking) {
        const unmet = [`the guest lacks ${lacking}, which the STIG requires, and the manual grants no exemption`];
        return { ...grade, verdict: 'fail', unmet, basis: 'the scanner and the manual' };
      }
      const doubt = this.doubt(rule, guest);
      return doubt ? { ...grade, verdict: 'not_checked', unmet: [doubt] } : grade;
    });
  }

  passesOver({ id }: Rule): boolean {
    return this.passedOver.has(id);
  }

  /** Of a rule that is passed over: what the STIG requires and the guest lacks, where that alone makes the rule a finding. */
  lacking(rule: Rule, guest: Guest): string | undefined {
    const strict = this.coverage?.of(rule.id).some(({ requirement }) => appliesEverywhere(requirement.checkText));
    return (strict && inWords(this.absent(rule, guest).filter((one) => this.isRequired(one)))) || undefined;
  }

  /** The same, unless the rule is the very one that installs it. */
  awaited(rule: Rule, guest: Guest): string | undefined {
    const own = provides(testsOf(rule.checks)).map((name) => `package:${name}`);
    return this.absent(rule, guest).every((one) => own.includes(one)) ? undefined : this.lacking(rule, guest);
  }

  private doubt(rule: Rule, guest: Guest): string | undefined {
    const absent = this.absent(rule, guest);
    if (!this.coverage) {
      const required = inWords(absent.filter((one) => this.isRequired(one)));
      return required
        ? `The scanner passes over it because the guest lacks ${required}, which the STIG requires. Set stig.content.manual to learn whether that is a finding.`
        : undefined;
    }
    // Of two rules for one requirement, such as one for BIOS and one for UEFI, the one that applies settles it.
    const open = this.coverage
      .of(rule.id)
      .find((one) => one.items.every((id) => this.passedOver.has(id)) && !isExempt(one, absent));
    if (!open) return undefined;
    const [exemption] = exemptionsIn(open.requirement.checkText);
    const cause = absent.length > 0 ? ` because the guest lacks ${inWords(absent)}` : '';
    const granted = exemption ? `only another exemption: "${exemption}"` : 'no exemption.';
    return `The scanner passes over it${cause}, and the manual grants ${granted}`;
  }

  /** A file system that nothing requires, such as /boot/efi, tells what kind of machine it is, and is no component. */
  private absent({ conditions }: Rule, guest: Guest): string[] {
    // Some conditions look at packages only to tell one kind of system from another.
    const asked = conditions
      .map((check) => testsOf([check]))
      .filter((tests) => provides(tests).length > 0 || tests.some(({ type }) => type === 'partition'));
    return [...new Set(asked.flatMap(componentsIn))].filter(
      (one) => guest.value(one) === undefined && (one.startsWith('package:') || this.isRequired(one)),
    );
  }

  /** By the whole STIG, whatever a tailoring selects. */
  private isRequired(component: string): boolean {
    this.required ??= new Set(
      [...this.content.rules.flatMap(withCounterparts), ...this.content.leftOut()].flatMap(({ checks }) =>
        componentsIn(testsOf(checks)),
      ),
    );
    return this.required.has(component);
  }
}

function isExempt({ requirement }: Covered, absent: string[]): boolean {
  return exemptionsIn(requirement.checkText).some(
    (exemption) => absent.length === 0 || absent.some((one) => excusesPackage(exemption, one.replace(/^\w+:/, ''))),
  );
}
