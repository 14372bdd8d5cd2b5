/** Values that only the site can know, and the rules that need them. */
import { Refusal } from '../../../../appliance/sdk.js';
import { takesAnyText } from '../../scap/oval/entities.js';
import { placesOf, textObjects } from '../../scap/oval/places.js';
import { wantsNone } from '../needs/system.js';
import { patternOf } from '../needs/text.js';
import { isCommand } from '../../subsystems/site.js';
import type { Rule } from '../../scap/content/types.js';
import { isPeriodicJob } from '../../subsystems/cron/tables.js';
import { everyOf } from '../../subsystems/index.js';
import type { SiteValue } from '../../subsystems/subsystem.js';
import { testsOf } from './catalogue.js';

export const SITE_VALUES = everyOf('site');

/** The site's own command for a periodic job. `/etc/cron.weekly/log-copy` takes `log_copy_command`. */
export function jobCommand(name: string): SiteValue {
  const job = name.replace(/_command$/, '');
  const files = new RegExp(`^/etc/cron\\.\\w+/${job.replaceAll('_', '[\\W_]')}$`, 'i');
  return {
    name,
    meaning: `the command that the job ${job} is to run`,
    format: /^.+$/,
    lines: [{ files, value: /^([^#].*)/ }],
  };
}

export function checkSite(site: Record<string, string>, configFile: string): void {
  for (const [name, value] of Object.entries(site)) {
    const known = isCommand(name) ? jobCommand(name) : SITE_VALUES.find((one) => one.name === name);
    if (!known) {
      throw new Refusal(
        `${configFile}: stig.site.${name} is no site value.`,
        `Use ${SITE_VALUES.map((one) => one.name).join(', ')}, or the NAME_command that a waiting rule asks for.`,
      );
    }
    if (value.includes('\n') || !known.format.test(value)) {
      throw new Refusal(`${configFile}: stig.site.${name} has the wrong form.`, `Give ${known.meaning}.`);
    }
  }
}

/** What the site says for an XCCDF value, in place of the content's placeholder. */
export function siteValueFor(site: Record<string, string>, valueId: string, usual = ''): string | undefined {
  const known = SITE_VALUES.find(({ values }) => values?.test(valueId));
  const given = site[known?.name ?? ''];
  return given && (known?.merge?.(given, usual) ?? given);
}

/** Where a check asks only that a periodic job exists, and the content has no fix, nothing says what the job runs. */
export function jobsOf(rule: Rule): SiteValue[] {
  const tests = rule.fix ? [] : testsOf(rule.checks).filter((test) => test.alternatives.length === 0);
  return tests
    .filter((test) => !wantsNone(test) && test.states.length === 0 && takesAnyText(patternOf(test)))
    .flatMap((test) => textObjects(test).flatMap(placesOf))
    .filter((path) => isPeriodicJob(path) && !path.includes('*'))
    .map((path) => jobCommand(`${path.replace(/.*\//, '').replace(/\W/g, '_').toLowerCase()}_command`));
}
