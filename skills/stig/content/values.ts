import type { Benchmark } from './benchmark.js';
import { shortId } from './ids.js';
import type { Profile } from './profile.js';
import { XCCDF } from './tailoring.js';
import { DECLARATION, leaf, serialise, tag } from './write.js';
import type { Element } from './xml.js';

interface Chosen {
  profile: Profile;
  /** The tailoring that tells the scanner of it, unless the content has it. */
  xml?: Buffer;
}

/** Lays the site's values over a profile. The scanner gets them in the tailoring. */
export function withValues(
  benchmark: Benchmark,
  chosen: Chosen,
  valueFor?: (id: string) => string | undefined,
): Chosen {
  const set = [...benchmark.values.keys()].flatMap((idref): Element[] => {
    const value = valueFor?.(idref);
    return value === undefined
      ? []
      : [{ name: 'set-value', ns: XCCDF, attributes: { idref }, scope: {}, children: [value] }];
  });
  if (set.length === 0) return chosen;
  const { id, title, statements } = chosen.profile;
  const added = set.map((node) => serialise(node, XCCDF)).join('\n');
  const profile = {
    id: chosen.xml ? id : `xccdf_stigwright_profile_${shortId(id)}`,
    title,
    statements: [...statements, ...set],
  };
  const xml = chosen.xml
    ? chosen.xml.toString().replace('</Profile>', () => `${added}</Profile>`)
    : DECLARATION +
      tag(
        'Tailoring',
        { xmlns: XCCDF, id: 'xccdf_stigwright_tailoring_site' },
        leaf('version', '1', { time: '2000-01-01T00:00:00' }),
        tag('Profile', { id: profile.id, extends: id }, leaf('title', title, { override: 'true' }), added),
      );
  return { profile, xml: Buffer.from(xml) };
}
