import { Refusal } from '../../../../appliance/sdk.js';
import { idOf, type Benchmark } from './benchmark.js';
import { nearNames } from './find.js';
import { shortId } from './ids.js';
import type { Input } from './input.js';
import {
  STATEMENTS,
  findProfile,
  instanceOf,
  lineage,
  listProfiles,
  profilesOf,
  statementsOf,
  type Profile,
} from './profile.js';
import { findAll } from '../../xml/skim.js';
import { DECLARATION, leaf, serialise, tag } from '../../xml/write.js';
import { children, childText, parseXml, textOf, type Element } from '../../xml/parse.js';

export const XCCDF = 'http://checklists.nist.gov/xccdf/1.2';

/** Naming the base profile beside a tailoring of it means the tailored one: a tailoring is never silently ignored. */
function choose(tailored: Element[], known: Element[], name: string | undefined, source: string): Element[] {
  const named = name ? findProfile(tailored, name) : undefined;
  if (named) return lineage(named, known, source);
  const lines = tailored.map((profile) => lineage(profile, known, source));
  const fitting = lines
    .filter((line) => !lines.some((other) => other !== line && line.every((profile) => other.includes(profile))))
    .filter((line) => !name || findProfile(line, name));
  if (fitting.length === 1 && fitting[0]) return fitting[0];
  // A tailoring that extends nothing stands for itself, whatever profile the config names.
  if (name && lines.length === 1 && lines[0]?.length === 1 && findProfile(known, name)) return lines[0];
  throw new Refusal(
    fitting.length === 0
      ? `${source} does not tailor profile ${JSON.stringify(name)}.`
      : `${source} has several profiles.`,
    `Leave the tailoring out, or name one of:${listProfiles(tailored)}`,
  );
}

/** A misspelt id would quietly harden what the site meant to leave alone, so each must be the content's. */
function canonical(statements: Element[], benchmark: Benchmark, source: string): Element[] {
  const idsOf = (nodes: Element[]): string[] =>
    nodes.flatMap((node) => [idOf(node), node.attributes['cluster-id'] ?? []].flat());
  // Rules come after groups, so that a short id which both have means the rule.
  const nodes = benchmark.items.map(({ node }) => node).sort((a, b) => a.name.localeCompare(b.name));
  const index = (ids: string[]): Map<string, string> =>
    new Map(ids.flatMap((id) => [id, shortId(id)].map((name) => [name.toLowerCase(), id] as const)));
  const items = index(idsOf(nodes));
  const values = index(idsOf([...benchmark.values.values()]));
  return statements.map((statement) => {
    const { idref: written = '', selector } = statement.attributes;
    const known = statement.name.endsWith('value') ? values : items;
    const idref = known.get(written.trim().toLowerCase());
    if (!idref) {
      const near = nearNames([...known.values()].map(shortId), written);
      throw new Refusal(
        `${source} names ${JSON.stringify(written)}, which ${benchmark.source} does not have.`,
        `Correct or remove that ${statement.name}.${near.length > 0 ? ` Near it are ${near.join(', ')}.` : ''}`,
      );
    }
    const value = benchmark.values.get(idref);
    if (value && selector && !instanceOf(value, selector)) {
      const offered = children(value, 'value').flatMap(({ attributes }) => attributes.selector ?? []);
      throw new Refusal(
        `${source} gives ${shortId(idref)} the selector ${JSON.stringify(selector)}, which it does not have.`,
        `Use set-value, or one of ${offered.join(', ')}.`,
      );
    }
    const parts =
      value && statement.name === 'set-value' ? [valueFor(value, textOf(statement), source)] : statement.children;
    return plain({ ...statement, attributes: { ...statement.attributes, idref }, children: parts }, source);
  });
}

const TYPES: Record<string, RegExp> = { number: /^[+-]?\d+(?:\.\d+)?$/, boolean: /^(?:true|false|1|0)$/ };

/** White space is a part of a text, unless the text stands on a line of its own. */
function valueFor(value: Element, written: string, source: string): string {
  const { type = 'string' } = value.attributes;
  const text = TYPES[type] || /^\s*\n/.test(written) ? written.trim() : written;
  if (TYPES[type]?.test(text) ?? true) return text;
  throw new Refusal(
    `${source} sets ${shortId(idOf(value))} to ${JSON.stringify(text)}, which is not a ${type}.`,
    type === 'number'
      ? "Write digits only, in the unit that the content's description of it names."
      : 'Write true or false.',
  );
}

const PROFILE_PARTS = [
  'status',
  'dc-status',
  'version',
  'title',
  'description',
  'reference',
  'platform',
  'metadata',
  'signature',
];

function refuseStrangers(root: Element, source: string): void {
  const strangers = (node: Element, known: string[]): [string, string[]][] =>
    children(node).flatMap(({ name }) => (known.includes(name) ? [] : [[name, known]]));
  const [name, known = []] =
    [
      ...strangers(root, ['benchmark', 'status', 'dc-status', 'version', 'metadata', 'Profile', 'signature']),
      ...children(root, 'Profile').flatMap((profile) => strangers(profile, [...STATEMENTS, ...PROFILE_PARTS])),
    ][0] ?? [];
  if (name === undefined) return;
  throw new Refusal(
    `${source} has the element <${name}>, which means nothing there.`,
    `Write one of ${known.join(', ')}.`,
  );
}

const WORDS: Record<string, string[]> = {
  selected: ['true', 'false', '1', '0'],
  severity: ['high', 'medium', 'low', 'info', 'unknown'],
  role: ['full', 'unscored', 'unchecked'],
};

/** In XCCDF 1.2's namespace and letter case, without remarks. */
function plain(node: Element, source: string): Element {
  const attributes = { ...node.attributes };
  for (const [name, allowed] of Object.entries(WORDS)) {
    const word = attributes[name]?.trim().toLowerCase();
    if (word === undefined && !(name === 'selected' && node.name === 'select')) continue;
    if (!word || !allowed.includes(word)) {
      throw new Refusal(
        `${source} has ${name}=${JSON.stringify(attributes[name] ?? '')} for ${attributes.idref}.`,
        `Write one of ${allowed.join(', ')}.`,
      );
    }
    attributes[name] = word;
  }
  const kept = node.name.startsWith('set-') || node.name === 'item' ? node.children : [];
  return {
    ...node,
    ns: XCCDF,
    attributes,
    children: kept.map((part) => (typeof part === 'string' ? part : plain(part, source))),
  };
}

export function tailor(benchmark: Benchmark, input: Input, name: string | undefined): Profile {
  const { source } = input;
  const [root] = findAll(parseXml(input.text, source), 'Tailoring');
  if (!root || profilesOf(root).length === 0) {
    throw new Refusal(
      `${source} holds no tailored profile.`,
      'Give an XCCDF Tailoring file, as SCAP Workbench or autotailor writes.',
    );
  }
  refuseStrangers(root, source);
  const own = children(root, 'Profile');
  const line = choose(profilesOf(root), [...own, ...children(benchmark.node, 'Profile')], name, source);
  const base = line.filter((profile) => !own.includes(profile));
  const changes = canonical(line.filter((profile) => own.includes(profile)).flatMap(statementsOf), benchmark, source);
  const written = line.at(-1)?.attributes.id ?? 'tailored';
  const id = /^xccdf_[^_]+_profile_[\w.-]+$/.test(written)
    ? written
    : `xccdf_stigwright_profile_${written.replace(/[^\w.-]/g, '_')}`;
  const title = childText(line.at(-1), 'title') || shortId(id);
  const statements = [...base.flatMap(statementsOf), ...changes];
  return { id, title, statements, tailored: { base: base.at(-1)?.attributes.id, changes } };
}

/** The schema allows a profile one statement of a kind about each item. */
function lastWords(changes: Element[]): Element[] {
  const merged = new Map<string, Element>();
  for (const node of changes) {
    const key = `${node.name} ${node.attributes.idref}`;
    const attributes = { ...merged.get(key)?.attributes, ...node.attributes };
    merged.delete(key);
    merged.set(key, { ...node, attributes });
  }
  return [...merged.values()];
}

/** The scanner gets a file written afresh: XCCDF 1.2, one profile, and no `href` to go dead. */
export function tailoringFile({ id, title, tailored }: Profile): Buffer | undefined {
  if (!tailored) return undefined;
  const statements = lastWords(tailored.changes).map((node) => serialise(node, XCCDF));
  const xml = tag(
    'Tailoring',
    { xmlns: XCCDF, id: 'xccdf_stigwright_tailoring_site' },
    leaf('version', '1', { time: '2000-01-01T00:00:00' }),
    tag('Profile', { id, extends: tailored.base }, leaf('title', title, { override: 'true' }), statements.join('\n')),
  );
  return Buffer.from(DECLARATION + xml);
}
