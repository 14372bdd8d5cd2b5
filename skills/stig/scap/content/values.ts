import type { Benchmark } from './benchmark.js';
import { shortId } from './ids.js';
import { type Profile, applyProfile } from './profile.js';
import { XCCDF } from './tailoring.js';
import type { Element } from '../../xml/parse.js';

/** The site's own value for an XCCDF value, given its id and what the profile says. */
export type SiteValues = (id: string, usual: string) => string | undefined;

/** Lays the site's values over a profile. The scanner gets them in the tailoring. */
export function withValues(benchmark: Benchmark, profile: Profile, valueFor?: SiteValues): Profile {
  const { values } = applyProfile(benchmark, profile);
  const set = [...benchmark.values.keys()].flatMap((idref): Element[] => {
    const value = valueFor?.(idref, values.get(idref)?.join(',') ?? '');
    return value === undefined
      ? []
      : [{ name: 'set-value', ns: XCCDF, attributes: { idref }, scope: {}, children: [value] }];
  });
  if (set.length === 0) return profile;
  const { base, changes } = profile.tailored ?? { base: profile.id, changes: [] };
  return {
    id: profile.tailored ? profile.id : `xccdf_stigwright_profile_${shortId(profile.id)}`,
    title: profile.title,
    statements: [...profile.statements, ...set],
    tailored: { base, changes: [...changes, ...set] },
  };
}
