import { Refusal } from '../../../../appliance/sdk.js';
import { idOf, type Benchmark, type Item } from './benchmark.js';
import { shortId } from './ids.js';
import { children, childText, flag, textOf, type Element } from '../../xml/parse.js';

/** A profile with all that it extends: a later statement overrides an earlier one. */
export interface Profile {
  id: string;
  title: string;
  statements: Element[];
  /** Where the content does not have this profile: the one of its own that it extends, and the statements on top. */
  tailored?: { base?: string; changes: Element[] };
}

/** What a profile makes of a benchmark. */
export interface Settings {
  /** The selected rules, expanded, with `refine-rule` laid over their attributes. */
  rules: Item[];
  /** By full id. A value is missing where the profile names a selector that it lacks. */
  values: Map<string, string[]>;
}

export const STATEMENTS = ['select', 'set-value', 'set-complex-value', 'refine-value', 'refine-rule'];
/** SSG's name for the STIG, and the one of DISA's nine equal profiles that comes first. */
const DEFAULTS = ['stig', 'MAC-1_Classified'];

export function profilesOf(parent: Element): Element[] {
  return children(parent, 'Profile').filter((node) => !flag(node, 'abstract'));
}

export function statementsOf(profile: Element): Element[] {
  return children(profile).filter(({ name }) => STATEMENTS.includes(name));
}

export function findProfile(profiles: Element[], name: string): Element | undefined {
  const wanted = name.trim().toLowerCase();
  return (
    profiles.find((node) => idOf(node).toLowerCase() === wanted) ??
    profiles.find((node) => shortId(idOf(node)).toLowerCase() === wanted)
  );
}

export function listProfiles(profiles: Element[]): string {
  return profiles.map((node) => `\n  ${shortId(idOf(node))}: ${childText(node, 'title')}`).join('');
}

/** The profile and those it extends, the base first. A tailoring's profile may shadow the one it extends. */
export function lineage(profile: Element, known: Element[], source: string): Element[] {
  const parentId = profile.attributes.extends;
  if (!parentId) return [profile];
  const others = known.filter((node) => node !== profile);
  const parent = findProfile(others, parentId);
  if (parent) return [...lineage(parent, others, source), profile];
  throw new Refusal(
    `In ${source}, profile ${idOf(profile)} extends ${parentId}, which the content lacks or which extends it in turn.`,
    `Use the content that it was written for, or extend one of:${listProfiles(others)}`,
  );
}

export function chooseProfile({ node, source }: Benchmark, name: string | undefined): Profile {
  const offered = profilesOf(node);
  const usual = [...DEFAULTS.map((id) => findProfile(offered, id)), offered.length === 1 ? offered[0] : undefined];
  const profile = name ? findProfile(offered, name) : usual.find(Boolean);
  if (!profile) {
    throw new Refusal(
      name
        ? `${source} has no profile ${JSON.stringify(name)}.`
        : `No profile is named, and ${source} has no STIG profile.`,
      offered.length > 0 ? `Name one of:${listProfiles(offered)}` : 'Give a tailoring file that selects its rules.',
    );
  }
  const statements = lineage(profile, children(node, 'Profile'), source).flatMap(statementsOf);
  return { id: idOf(profile), title: childText(profile, 'title'), statements };
}

/** Looks up the statements about an item, by its id or its cluster's, in order. */
function indexStatements({ statements }: Profile): (node: Element, ...names: string[]) => Element[] {
  const byRef = new Map<string | undefined, number[]>();
  statements.forEach(({ attributes: { idref = '' } }, at) => byRef.set(idref, [...(byRef.get(idref) ?? []), at]));
  return (node, ...names) =>
    [...(byRef.get(idOf(node)) ?? []), ...(byRef.get(node.attributes['cluster-id']) ?? [])]
      .sort((a, b) => a - b)
      .flatMap((at) => statements[at] ?? [])
      .filter(({ name }) => names.includes(name));
}

export function instanceOf(value: Element, selector: string | undefined): Element | undefined {
  const instances = children(value).filter(({ name }) => name === 'value' || name === 'complex-value');
  const chosen = instances.find(({ attributes }) => (attributes.selector ?? '') === (selector ?? ''));
  return chosen ?? (selector ? undefined : instances[0]);
}

export function idrefs(node: Element, name: string): string[][] {
  return children(node, name).map(({ attributes }) => (attributes.idref ?? '').trim().split(/\s+/));
}

function selectRules(benchmark: Benchmark, about: ReturnType<typeof indexStatements>): Item[] {
  const selected = new Set<string>();
  const inSelectedGroups = ({ groups }: Item): boolean => groups.every(({ id }) => selected.has(id));
  for (const item of benchmark.items) {
    const wanted = flag(about(item.node, 'select').at(-1) ?? item.node, 'selected', true);
    if (wanted && inSelectedGroups(item)) selected.add(item.id);
  }
  // XCCDF settles `requires` and `conflicts` in one pass, in document order.
  const rules: Item[] = [];
  for (const item of benchmark.items.filter(({ id }) => selected.has(id))) {
    const node = benchmark.expand(item.node);
    const anySelected = (ids: string[]): boolean => ids.some((id) => selected.has(id));
    const fits = idrefs(node, 'requires').every(anySelected) && !idrefs(node, 'conflicts').some(anySelected);
    if (!fits || !inSelectedGroups(item)) selected.delete(item.id);
    else if (node.name === 'Rule') {
      for (const refinement of about(node, 'refine-rule')) Object.assign(node.attributes, refinement.attributes);
      rules.push({ ...item, node });
    }
  }
  return rules;
}

/** What the content's own STIG profile makes of it, whatever profile is in use. */
export function stigSettings(benchmark: Benchmark): Settings {
  const hasStig = findProfile(profilesOf(benchmark.node), 'stig');
  return applyProfile(benchmark, hasStig ? chooseProfile(benchmark, 'stig') : { id: '', title: '', statements: [] });
}

export function applyProfile(benchmark: Benchmark, profile: Profile): Settings {
  const about = indexStatements(profile);
  const values = new Map<string, string[]>();
  for (const [id, node] of benchmark.values) {
    const selector = about(node, 'refine-value').findLast(({ attributes }) => 'selector' in attributes)?.attributes
      .selector;
    // As in OpenSCAP, a value that is set wins over a selector, whichever comes last.
    const chosen = about(node, 'set-value', 'set-complex-value').at(-1) ?? instanceOf(node, selector);
    if (chosen)
      values.set(id, chosen.name.includes('complex') ? children(chosen, 'item').map(textOf) : [textOf(chosen)]);
  }
  return { rules: selectRules(benchmark, about), values };
}
