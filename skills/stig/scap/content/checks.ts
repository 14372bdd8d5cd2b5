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

/** A rule's `complex-check`, or else its `check` elements. Of those, a scanner runs one whose system it knows. */
export function candidatesOf(rule: Element): Element[] {
  if (rule.attributes.role === 'unchecked') return [];
  const under = (selector: string): Element[] =>
    children(rule, 'check').filter(({ attributes }) => (attributes.selector ?? '') === selector);
  const complex = child(rule, 'complex-check');
  const refined = complex ? [complex] : under(rule.attributes.selector ?? '');
  return refined.length > 0 ? refined : under('');
}

/** The candidate that every scanner can run. */
export function checkOf(rule: Element): Element | undefined {
  return candidatesOf(rule).find(({ name, attributes }) => name === 'complex-check' || attributes.system === OVAL);
}

export const partsOf = (check: Element | undefined): Element[] =>
  check?.name === 'check' ? [check] : descendants(check, 'check');

export function simpleChecks(check: Element | undefined): Element[] {
  return partsOf(check).filter(({ attributes }) => attributes.system === OVAL);
}

/** The scripts and the like that a check refers to, by `href`. Only a scanner with the right plug-in runs them. */
export function extensionsOf({ stream }: Benchmark, check: Element): [href: string, content: Element][] {
  return descendants(check, 'check-content-ref').flatMap(({ attributes: { href = '' } }): [string, Element][] => {
    const content = stream?.extension(href);
    return content ? [[href, content]] : [];
  });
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
