import { idOf, type Benchmark, type Item } from './benchmark.js';
import { unique } from './ids.js';
import { child, children, descendants, textOf, type Element } from '../../xml/parse.js';

export const OVAL = 'http://oval.mitre.org/XMLSchema/oval-definitions-5';

/** A definition in one of the stream's OVAL files. */
export interface Reference {
  href: string;
  document: Element;
  definition: string;
}

function referTo(benchmark: Benchmark, href = '', name: string | undefined): Reference[] {
  const document = benchmark.stream?.oval(href);
  if (!document) return [];
  const names = name ? [name] : children(child(document, 'definitions')).map(idOf);
  return names.map((definition) => ({ href, document, definition }));
}

/** The `check` or `complex-check` that the scanner runs for a rule. */
export function checkOf(rule: Element): Element | undefined {
  if (rule.attributes.role === 'unchecked') return undefined;
  const under = (selector: string): Element[] =>
    children(rule, 'check').filter(({ attributes }) => (attributes.selector ?? '') === selector);
  const refined = under(rule.attributes.selector ?? '');
  const candidates = refined.length > 0 ? refined : under('');
  return child(rule, 'complex-check') ?? candidates.find(({ attributes }) => attributes.system === OVAL);
}

export function simpleChecks(check: Element | undefined): Element[] {
  const all = check?.name === 'check' ? [check] : descendants(check, 'check');
  return all.filter(({ attributes }) => attributes.system === OVAL);
}

/** A check's references are alternatives: the first that the stream holds counts. A remote feed gives none. */
export function referencesOf(benchmark: Benchmark, check: Element): Reference[] {
  const alternatives = children(check, 'check-content-ref');
  return (
    alternatives
      .map(({ attributes }) => referTo(benchmark, attributes.href, attributes.name))
      .find((found) => found.length > 0) ?? []
  );
}

export interface Applicability {
  platforms: Element[];
  cpeItems: Element[];
  references: Reference[];
}

/** All that decides whether these rules apply, from their own `platform` elements and their groups'. */
export function applicability(benchmark: Benchmark, rules: Item[]): Applicability {
  const nodes = rules.flatMap((rule) => [...rule.groups, rule]).flatMap(({ node }) => children(node, 'platform'));
  const idrefs = new Set(nodes.map(({ attributes }) => attributes.idref));
  const specification = children(child(benchmark.node, 'platform-specification'), 'platform');
  const platforms = specification.filter((node) => idrefs.has(`#${idOf(node)}`));
  const below = (name: string): Element[] => platforms.flatMap((node) => descendants(node, name));
  const names = unique([...idrefs, ...below('fact-ref').map(({ attributes }) => attributes.name)]);
  // A CPE name also matches every longer name in the dictionary.
  const cpeItems = (benchmark.stream?.cpeItems ?? []).filter(({ attributes }) =>
    names.some((name) => name && `${attributes.name}:`.toLowerCase().startsWith(`${name.toLowerCase()}:`)),
  );
  const references = [
    ...below('check-fact-ref').flatMap(({ attributes }) => referTo(benchmark, attributes.href, attributes['id-ref'])),
    ...cpeItems
      .flatMap((item) => children(item, 'check'))
      .flatMap((check) => referTo(benchmark, check.attributes.href, textOf(check).trim())),
  ];
  return {
    platforms,
    cpeItems,
    references: [...new Map(references.map((ref) => [`${ref.href} ${ref.definition}`, ref])).values()],
  };
}
