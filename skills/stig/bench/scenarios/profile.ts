/** The profile cut down to the scenarios' rules, which makes a scan take seconds. */
import { markup } from '../../../../appliance/sdk.js';
import type { Content } from '../../scap/content/types.js';

export const PROFILE = 'xccdf_org.stigwright.bench_profile_scenarios';
const END = '</Tailoring>';
const EMPTY = `<Tailoring xmlns="http://checklists.nist.gov/xccdf/1.2" id="xccdf_org.stigwright.bench_tailoring_scenarios">
<version time="2025-01-01T00:00:00">1</version>${END}`;

/** Where the config has a tailoring or site values, the profile to extend exists only in the content's own tailoring. */
export function tailoringFor({ profile, rules, tailoring }: Content, kept: string[]): string {
  const needed = new Set(rules.filter(({ shortId }) => kept.includes(shortId)));
  // A rule is dropped with the rules that it requires.
  for (const { requires } of needed) for (const rule of rules) if (requires.flat().includes(rule.id)) needed.add(rule);
  const others = rules.filter((rule) => !needed.has(rule));
  const cut = markup`<Profile id="${PROFILE}" extends="${profile.id}"><title override="true">The scenarios' rules</title>
${others.map(({ id }) => markup`<select idref="${id}" selected="false"/>`)}
</Profile>`;
  return (tailoring?.toString() ?? EMPTY).replace(END, () => cut.source + END);
}
