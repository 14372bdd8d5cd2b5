/** A case is what the arms are given to harden: the scenarios that spoil the guest, and the rules that count. */
import { note } from '../appliance/cli/output.js';
import { Refusal } from '../appliance/errors.js';
import { sha256 } from '../appliance/support/digest.js';
import type { Content } from '../skills/stig/scap/content/types.js';
import { leaf, tag } from '../skills/stig/xml/write.js';
import { SETS, type Scenario, type Staged, packsOf, stage } from './scenarios/scenario.js';

export interface Case {
  /** Also its folder under --out. */
  name: string;
  /** The figures of a set's cases are added up. */
  set: 'profile' | Scenario['set'];
  scenarios: Staged[];
  /** Cuts the profile down to the scenarios' rules, which makes a scan take seconds. */
  tailoring?: string;
}

export const WHOLE_PROFILE: Case = { name: 'profile', set: 'profile', scenarios: [] };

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
  const cut = tag(
    'Profile',
    { id: PROFILE, extends: profile.id },
    leaf('title', "The scenarios' rules", { override: 'true' }),
    ...others.map(({ id }) => tag('select', { idref: id, selected: 'false' })),
  );
  return (tailoring?.toString() ?? EMPTY).replace(END, () => cut + END);
}

/** The cases of both sets, the tuning set first. Only the `wanted` set must have scenarios that fit. */
export function casesOf(known: Scenario[], platform: string, content: Content, wanted?: Scenario['set']): Case[] {
  const isWanted = ({ set }: Scenario): boolean => set === (wanted ?? set);
  const staged = stage(
    known,
    platform,
    content.rules.map(({ shortId }) => shortId),
  );
  if (!staged.some(isWanted)) {
    throw new Refusal('No scenario fits this guest and profile.', 'Check the folder, and the rules that they name.');
  }
  const skipped = known.filter((one) => isWanted(one) && !staged.some(({ name }) => name === one.name));
  if (skipped.length > 0)
    note(`These are for another system or profile: ${skipped.map(({ name }) => name).join(', ')}.`);
  return SETS.flatMap((set) =>
    packsOf(staged.filter((scenario) => scenario.set === set)).map((scenarios) => ({
      name: `${set}-${sha256(JSON.stringify(scenarios)).slice(0, 8)}`,
      set,
      scenarios,
      tailoring: tailoringFor(
        content,
        scenarios.map(({ rule }) => rule),
      ),
    })),
  );
}
