/** What a person has decided, or has yet to: waivers, site values, and what no fix should touch. */
import type { Obstacle } from '../../../../appliance/sdk.js';
import type { StigConfig, Waiver } from '../../config.js';
import { requireRule } from '../../scap/content/find.js';
import type { Rule } from '../../scap/content/types.js';
import { subjectOf } from '../../subsystems/evidence.js';
import { type SiteValue, waitFor } from '../../subsystems/subsystem.js';
import { testsOf, withCounterparts } from './catalogue.js';
import { Exception, isNarrow } from './exceptions.js';
import { checkedByScript, forAPerson, withheldOnPurpose, wordsOf } from './for-a-person.js';
import { SITE_VALUES, jobsOf, siteValueFor } from './site.js';

/** What content puts in a value that it expects every site to set. */
const PLACEHOLDER = /change_?me|\bexample\.(?:com|org|net|mil)\b/i;
/** On the id of a value that names another machine. The content cannot know that one, however real its own looks. */
const ANOTHER_MACHINE = /_(?:url|uri|(?:log)?hosts?|servers?|pools?|address)$/;

const isPlaceholder = (id: string, text: string): boolean =>
  PLACEHOLDER.test(text) ||
  (ANOTHER_MACHINE.test(id) && /[a-z]{2}|\d\.\d/i.test(text) && !/localhost|^127\./.test(text));

export class Decisions {
  private readonly waivers = new Map<string, Waiver[]>();
  private readonly accepted: Set<string>;

  constructor(
    private readonly config: Pick<StigConfig, 'site' | 'waivers' | 'accept_warnings'>,
    rules: Rule[],
    /** Whether a tailoring has set this XCCDF value. */
    private readonly tailored: (valueId: string) => boolean,
  ) {
    const all = rules.flatMap(withCounterparts);
    this.accepted = new Set(config.accept_warnings.flatMap((name) => requireRule(all, name)).map(({ id }) => id));
    for (const waiver of config.waivers) {
      for (const { id } of requireRule(rules, waiver.rule))
        this.waivers.set(id, [...(this.waivers.get(id) ?? []), waiver]);
    }
  }

  /** The site values that a plan for this rule may use. */
  siteFor(rule: Rule): Record<string, string> {
    const given = Object.entries(this.config.site);
    return Object.fromEntries(given.filter(([name]) => this.needs(rule).some((value) => value.name === name)));
  }

  waiver(rule: Rule, now: Date): Obstacle | undefined {
    const waiver = this.inForce(rule, now).findLast((one) => !isNarrow(one));
    if (!waiver) return undefined;
    const wake = `The waiver expires after ${waiver.expires}, or is taken out of the config.`;
    return {
      key: `waiver:${rule.shortId}`,
      state: 'SKIPPED',
      owner: waiver.owner,
      reason: `Waived: ${waiver.reason}`,
      wake,
      waiver: { reason: waiver.reason, expires: waiver.expires },
    };
  }

  /** The parts of the rule that are waived. */
  exception(rule: Rule): Exception | undefined {
    const narrow = this.inForce(rule, new Date()).filter(isNarrow);
    return narrow.length > 0 ? new Exception(narrow) : undefined;
  }

  /** The site values that the rule needs, and the config lacks. */
  missingFor(rule: Rule): SiteValue[] {
    return this.needs(rule).filter(({ name }) => this.config.site[name] === undefined);
  }

  /** A decision that the rule waits for. */
  awaited(rule: Rule): Obstacle | undefined {
    const missing = this.missingFor(rule);
    const [first] = missing;
    if (first) {
      const reason = missing.map(({ name, meaning }) => `It needs the site value ${name}: ${meaning}.`).join(' ');
      const names = missing.map(({ name }) => name).join(' and ');
      return waitFor(`site:${first.name}`, reason, `Set ${names} under [stig.site] in the config, and run again.`);
    }
    const [id, value] =
      Object.entries(rule.values).find(([one, text]) => isPlaceholder(one, text) && !this.tailored(one)) ?? [];
    if (id && siteValueFor(this.config.site, id) === undefined) {
      const wake = `Set ${id} in a tailoring file, and name that as stig.content.tailoring.`;
      return waitFor(`value:${id}`, `The content has only a placeholder for ${id}: ${value}.`, wake);
    }
    // To give a rule's site values is to decide that it be fixed.
    const decided = this.accepted.has(rule.id) || this.needs(rule).length > 0;
    const undecided = withCounterparts(rule).filter((one) => !decided && !rule.fix && !this.accepted.has(one.id));
    return forAPerson(rule) ?? undecided.map((one) => withheldOnPurpose(one) ?? checkedByScript(one)).find(Boolean);
  }

  private inForce(rule: Rule, now: Date): Waiver[] {
    return this.waivers.get(rule.id)?.filter(({ expires }) => expires >= now.toISOString().slice(0, 10)) ?? [];
  }

  /** A value from `[stig.site]` reaches the scanner as a tailoring, and is still the site's. */
  private needs(item: Rule): SiteValue[] {
    const named = withCounterparts(item).flatMap((rule) => {
      const open = Object.keys(rule.values).filter(
        (id) => siteValueFor(this.config.site, id) !== undefined || !this.tailored(id),
      );
      const [words, subject] = [wordsOf(rule), rule.fix ? '' : subjectOf(testsOf(rule.checks))];
      return SITE_VALUES.filter(
        ({ name, values, text, checks, optionalFor }) =>
          text?.test(words) ||
          checks?.test(subject) ||
          open.some((id) => values?.test(id)) ||
          (name in this.config.site && optionalFor?.test(words)),
      );
    });
    return [...new Set(named), ...jobsOf(item)];
  }
}
