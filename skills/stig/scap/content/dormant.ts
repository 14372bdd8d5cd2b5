/** Content may let a value choose among programs, and pass the rules for the others without a look at the system. */
import { explain } from '../oval/explain.js';
import type { Finding, TestView } from '../oval/types.js';
import type { Benchmark } from './benchmark.js';
import { shortId } from './ids.js';
import { type Profile, applyProfile } from './profile.js';
import { buildRule } from './rule.js';
import { withValues } from './values.js';
import { children, descendants, textOf } from '../../xml/parse.js';

/** It compares one of the content's values with a constant, and reads nothing of the system. */
export const isConstant = ({ type, sources }: TestView): boolean => type === 'variable' && sources.length === 0;

/** Of a check that is explained without results: its values make it pass, whatever its other tests would find. */
export const isDormant = ({ tests, unmet }: Finding): boolean =>
  unmet.length === 0 && tests.some(isConstant) && !tests.every(isConstant);

/**
 * A profile that selects the rule for one firewall, and leaves the choice of firewall at another, has that rule pass
 * where there is none. Such a value takes the one choice under which every selected rule that uses it can fail.
 */
export function awakened(benchmark: Benchmark, profile: Profile): Profile {
  const settings = applyProfile(benchmark, profile);
  const stated = new Set(profile.statements.map(({ attributes }) => shortId(attributes.idref ?? '')));
  const users = new Map<string, typeof settings.rules>();
  for (const rule of settings.rules) {
    for (const { attributes } of descendants(rule.node, 'check-export')) {
      const id = attributes['value-id'] ?? '';
      if (!stated.has(shortId(id))) users.set(id, [...(users.get(id) ?? []), rule]);
    }
  }
  return withValues(benchmark, profile, (id, usual) => {
    const wakesAll = (value: string): boolean => {
      const values = new Map(settings.values).set(id, [value]);
      const checks = users.get(id)?.flatMap((item) => buildRule(benchmark, { ...settings, values }, item).checks);
      return !checks?.some((check) => isDormant(explain(check, [])));
    };
    if (!users.has(id) || wakesAll(usual)) return undefined;
    const choices = [...new Set(children(benchmark.values.get(id), 'value').map(textOf))].filter(wakesAll);
    return choices.length === 1 ? choices[0] : undefined;
  });
}
