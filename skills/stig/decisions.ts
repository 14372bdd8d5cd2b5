/** What a person has decided, or has yet to: waivers, site values, and what is fixed at install time. */
import { Refusal } from '../../appliance/errors.js';
import type { Obstacle } from '../../appliance/skill.js';
import type { StigConfig, Waiver } from './config.js';
import { requireRule } from './content/find.js';
import type { Rule } from './content/types.js';
import { decisions } from './knowledge/knowledge.js';

type SiteValue = (typeof decisions.site)[number];

export function checkSite(site: Record<string, string>, configFile: string): void {
  for (const [name, value] of Object.entries(site)) {
    const known = decisions.site.find((one) => one.name === name);
    if (!known) {
      throw new Refusal(
        `${configFile}: stig.site.${name} is no site value.`,
        `Use ${decisions.site.map((one) => one.name).join(', ')}.`,
      );
    }
    if (value.includes('\n') || !known.format.test(value)) {
      throw new Refusal(`${configFile}: stig.site.${name} has the wrong form.`, `Give ${known.meaning}.`);
    }
  }
}

/** What the site says for an XCCDF value, in place of the content's placeholder. */
export function siteValueFor(site: Record<string, string>, valueId: string): string | undefined {
  return site[decisions.site.find(({ values }) => values?.test(valueId))?.name ?? ''];
}

const proseOf = (rule: Rule): string => `${rule.title}. ${rule.description} ${rule.fixText}`.replace(/\s+/g, ' ');

export class Decisions {
  private readonly waivers = new Map<string, Waiver>();

  constructor(
    private readonly config: Pick<StigConfig, 'site' | 'waivers'>,
    rules: Rule[],
    /** Whether a tailoring has set this XCCDF value. */
    private readonly tailored: (valueId: string) => boolean,
  ) {
    for (const waiver of config.waivers) {
      for (const { id } of requireRule(rules, waiver.rule)) this.waivers.set(id, waiver);
    }
  }

  /** The site values that a plan for this rule may use. */
  siteFor(rule: Rule): Record<string, string> {
    const given = Object.entries(this.config.site);
    return Object.fromEntries(given.filter(([name]) => this.needs(rule).some((value) => value.name === name)));
  }

  waiver(rule: Rule, now: Date): Obstacle | undefined {
    const waiver = this.waivers.get(rule.id);
    if (!waiver || waiver.expires < now.toISOString().slice(0, 10)) return undefined;
    const wake = `The waiver expires after ${waiver.expires}, or is taken out of the config.`;
    return {
      key: `waiver:${rule.shortId}`,
      state: 'SKIPPED',
      owner: waiver.owner,
      reason: `Waived: ${waiver.reason}`,
      wake,
    };
  }

  /** A decision that the rule waits for. */
  awaited(rule: Rule): Obstacle | undefined {
    const waiting = { state: 'WAITING_FOR_OPERATOR', owner: 'operator' } as const;
    const missing = this.needs(rule).find(({ name }) => this.config.site[name] === undefined);
    if (missing) {
      const { name, meaning } = missing;
      const wake = `Set ${name} under [stig.site] in the config, and run again.`;
      return { ...waiting, key: `site:${name}`, reason: `It needs the site value ${name}: ${meaning}.`, wake };
    }
    const late = decisions.install.find(({ text }) => text.test(proseOf(rule)));
    return late && { ...waiting, key: `install:${late.key}`, reason: late.reason, wake: late.wake };
  }

  /** A value from `[stig.site]` reaches the scanner as a tailoring, and is still the site's. */
  private needs(rule: Rule): SiteValue[] {
    const open = Object.keys(rule.values).filter(
      (id) => siteValueFor(this.config.site, id) !== undefined || !this.tailored(id),
    );
    return decisions.site.filter(
      ({ values, text }) => text?.test(proseOf(rule)) || open.some((id) => values?.test(id)),
    );
  }
}
