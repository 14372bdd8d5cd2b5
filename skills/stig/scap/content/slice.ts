import { indexOf } from '../oval/document.js';
import { idOf, type Benchmark, type Item } from './benchmark.js';
import { applicability, candidatesOf, extensionsOf, OVAL, partsOf, referencesOf, type Reference } from './checks.js';
import { unique } from './ids.js';
import type { Settings } from './profile.js';
import { XCCDF } from './tailoring.js';
import { DECLARATION, leaf, serialise, tag } from '../../xml/write.js';
import { child, children, descendants, type Element } from '../../xml/parse.js';

const STREAM = 'http://scap.nist.gov/schema/scap/source/1.2';
const SECTIONS = ['definitions', 'tests', 'objects', 'states', 'variables'];
/** OpenSCAP finds a platform's OVAL inside a data stream only when the stream has a dictionary. */
const EMPTY_DICTIONARY = tag(
  'cpe-list',
  { xmlns: 'http://cpe.mitre.org/dictionary/2.0' },
  tag('cpe-item', { name: 'cpe:/a:stigwright:none' }, leaf('title', 'none')),
);

/** OVAL refers by attribute and by text, under many names; whatever spells an id is taken as a reference. */
function closure(document: Element, definitions: string[]): Set<Element | undefined> {
  const index = indexOf(document);
  const needed = new Set(definitions.map((id) => index.get(id)));
  for (const entry of needed) {
    for (const node of entry ? [entry, ...descendants(entry)] : []) {
      for (const word of [...Object.values(node.attributes), ...node.children]) {
        if (typeof word === 'string') needed.add(index.get(word.trim()));
      }
    }
  }
  return needed;
}

function ovalEntry(node: Element): string {
  if (node.name !== 'definition') return serialise(node, OVAL);
  const criteria = children(node, 'criteria').map((part) => serialise(part, OVAL));
  return tag('definition', node.attributes, tag('metadata', {}, tag('title'), tag('description')), ...criteria);
}

function ovalFile(references: Reference[]): string {
  const document = references[0]?.document;
  if (!document) return '';
  const needed = closure(
    document,
    references.map(({ definition }) => definition),
  );
  const sections = SECTIONS.map((name) => {
    const entries = children(child(document, name)).filter((node) => needed.has(node));
    return entries.length > 0 ? tag(name, {}, entries.map(ovalEntry).join('\n')) : '';
  });
  return tag(
    'oval_definitions',
    { xmlns: OVAL },
    ...children(document, 'generator').map((node) => serialise(node, OVAL)),
    ...sections,
  );
}

function platformsOf({ node }: Item): string[] {
  return children(node, 'platform').map(({ attributes }) => tag('platform', { idref: attributes.idref }));
}

/** Without its selector, and without imports: OpenSCAP loses an element that follows one with no space between. */
function plainCheck(node: Element): Element {
  return {
    ...node,
    attributes: { ...node.attributes, ...(node.name === 'check' && { selector: '' }) },
    children: node.children
      .filter((part) => typeof part === 'string' || part.name !== 'check-import')
      .map((part) => (typeof part === 'string' ? part : plainCheck(part))),
  };
}

/** Every candidate stays, in its order, so that the scanner chooses among them as it does in the whole content. */
function ruleXml(rule: Item): string {
  const { severity, role } = rule.node.attributes;
  return tag(
    'Rule',
    { id: rule.id, selected: 'true', severity, role },
    ...platformsOf(rule),
    ...candidatesOf(rule.node).map((check) => serialise(plainCheck(check), XCCDF)),
  );
}

/** Only the groups that have a platform stay. */
function itemsXml(rules: Item[], depth: number): string {
  const holder = (rule: Item): Item => rule.groups.filter((group) => child(group.node, 'platform'))[depth] ?? rule;
  const written = unique(rules.map(holder)).map((item) => {
    if (item.node.name === 'Rule') return ruleXml(item);
    return tag(
      'Group',
      { id: item.id },
      ...platformsOf(item),
      itemsXml(
        rules.filter((rule) => holder(rule) === item),
        depth + 1,
      ),
    );
  });
  return written.join('\n');
}

function valuesXml(benchmark: Benchmark, { values }: Settings, checks: Element[]): string[] {
  const ids = checks
    .flatMap((check) => children(check, 'check-export'))
    .map(({ attributes }) => attributes['value-id'] ?? '');
  return unique(ids).flatMap((id) => {
    const parts = values.get(id);
    if (!parts) return [];
    const { type, operator } = benchmark.values.get(id)?.attributes ?? {};
    const value =
      parts.length === 1
        ? leaf('value', parts.join(''))
        : tag('complex-value', {}, ...parts.map((part) => leaf('item', part)));
    return tag('Value', { id, type, operator }, value);
  });
}

function dataStream(
  xccdf: string,
  dictionary: string,
  oval: Map<string, string>,
  extensions: Map<string, Element>,
): string {
  const files = [...oval].map(([href, xml], at) => ({ href, xml, name: `oval${at}.xml` }));
  const others = [...extensions].map(([href, node], at) => ({ href, xml: serialise(node), name: `extension${at}` }));
  const uris = [...files, ...others].map(({ href, name }) =>
    tag('uri', { name: href, uri: `#scap_stigwright_cref_${name}` }),
  );
  const catalog =
    uris.length > 0 ? tag('catalog', { xmlns: 'urn:oasis:names:tc:entity:xmlns:xml:catalog' }, ...uris) : '';
  const isExtension = (name: string): boolean => others.some((other) => other.name === name);
  const idFor = (name: string): string => `scap_stigwright_${isExtension(name) ? 'ecomp' : 'comp'}_${name}`;
  const ref = (name: string, inner = ''): string =>
    tag('component-ref', { id: `scap_stigwright_cref_${name}`, 'xlink:href': `#${idFor(name)}` }, inner);
  const component = (name: string, xml: string): string =>
    xml &&
    tag(
      isExtension(name) ? 'extended-component' : 'component',
      { id: idFor(name), timestamp: '2000-01-01T00:00:00' },
      xml,
    );
  return tag(
    'data-stream-collection',
    {
      xmlns: STREAM,
      'xmlns:xlink': 'http://www.w3.org/1999/xlink',
      id: 'scap_stigwright_collection_slice',
      'schematron-version': '1.3',
    },
    tag(
      'data-stream',
      { id: 'scap_stigwright_datastream_slice', 'scap-version': '1.3', 'use-case': 'OTHER' },
      dictionary && tag('dictionaries', {}, ref('cpe.xml', catalog)),
      tag('checklists', {}, ref('xccdf.xml', catalog)),
      tag('checks', {}, ...files.map(({ name }) => ref(name))),
      others.length > 0 ? tag('extended-components', {}, ...others.map(({ name }) => ref(name))) : '',
    ),
    component('cpe.xml', dictionary),
    component('xccdf.xml', xccdf),
    ...[...files, ...others].map(({ name, xml }) => component(name, xml)),
  );
}

export function slice(benchmark: Benchmark, settings: Settings, ruleIds: string[]): Buffer {
  const wanted = new Set(ruleIds);
  const rules = settings.rules.filter(({ id }) => wanted.delete(id));
  if (wanted.size > 0) throw new Error(`The profile does not select ${[...wanted].join(', ')}`);
  const checks = rules.flatMap(({ node }) => candidatesOf(node).flatMap(partsOf));
  const extensions = new Map(checks.flatMap((check) => extensionsOf(benchmark, check)));
  const { platforms, cpeItems, references } = applicability(benchmark, rules);
  const all = [...checks.flatMap((check) => referencesOf(benchmark, check)), ...references];
  const oval = new Map(
    unique(all.map(({ href }) => href)).map((href) => [href, ovalFile(all.filter((ref) => ref.href === href))]),
  );
  const wrapped = (name: string, nodes: Element[]): string =>
    nodes[0] ? serialise({ name, ns: nodes[0].ns, attributes: {}, scope: {}, children: nodes }) : '';
  const xccdf = tag(
    'Benchmark',
    { xmlns: XCCDF, id: idOf(benchmark.node), resolved: 'true' },
    leaf('status', 'accepted'),
    wrapped('platform-specification', platforms),
    leaf('version', 'slice'),
    ...valuesXml(benchmark, settings, checks),
    itemsXml(rules, 0),
  );
  const dictionary = wrapped('cpe-list', cpeItems) || (references.length > 0 ? EMPTY_DICTIONARY : '');
  return Buffer.from(DECLARATION + dataStream(xccdf, dictionary, oval, extensions));
}
