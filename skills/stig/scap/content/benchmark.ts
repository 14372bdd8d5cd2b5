import { Refusal } from '../../../../appliance/sdk.js';
import { isIdentifier } from './ids.js';
import type { Input } from './input.js';
import { findAll, outline, skim } from '../../xml/skim.js';
import { child, children, flag, type Element } from '../../xml/parse.js';

/** A rule or a group, with the groups around it, outermost first. A rule's children come from `expand`. */
export interface Item {
  id: string;
  node: Element;
  groups: Item[];
}

export interface Benchmark {
  source: string;
  node: Element;
  /** Rules and groups, in document order. */
  items: Item[];
  values: Map<string, Element>;
  expand: (rule: Element) => Element;
  /** Absent where the XCCDF stands alone. */
  stream?: {
    version: string;
    /** The `oval_definitions` that an `href` means, where the stream holds it. */
    oval: (href: string) => Element | undefined;
    /** What an `href` means where that is no part of SCAP, such as a script, and the stream holds it. */
    extension: (href: string) => Element | undefined;
    cpeItems: Element[];
  };
}

export const SHELL_FIX = /urn:xccdf:fix:(script:sh|commands)\b/;

export function idOf(node: Element): string {
  return node.attributes.id ?? '';
}

/** Nine tenths of an SSG rule are fixes for other tools and references to other standards. */
function thinRule(text: string): string {
  return skim(text, ['fix', 'reference'], (name, startTag, whole) => {
    if (name === 'fix') return SHELL_FIX.test(startTag) ? undefined : '';
    const cited = whole.slice(startTag.length, whole.lastIndexOf('<')).trim();
    return cited.includes('<') || isIdentifier(cited) ? undefined : '';
  });
}

function collect(parent: Element, groups: Item[], into: Pick<Benchmark, 'items' | 'values'>): void {
  for (const node of children(parent)) {
    if (node.name === 'Value') into.values.set(idOf(node), node);
    if ((node.name !== 'Rule' && node.name !== 'Group') || flag(node, 'abstract')) continue;
    const item = { id: idOf(node), node, groups };
    into.items.push(item);
    if (node.name === 'Group') collect(node, [...groups, item], into);
  }
}

function streamsOf(collection: Element, expand: Benchmark['expand']): [Element, Benchmark['stream']][] {
  const components = new Map(children(collection, 'component').map((node) => [`#${idOf(node)}`, children(node)[0]]));
  const extended = new Map(children(collection, 'extended-component').map((node) => [`#${idOf(node)}`, node]));
  const link = (ref: Element | undefined): string =>
    Object.entries(ref?.attributes ?? {}).find(([key]) => key.endsWith('href'))?.[1] ?? '';
  const target = (ref: Element | undefined): Element | undefined => components.get(link(ref));
  return children(collection, 'data-stream').flatMap((stream) => {
    const refs = new Map(findAll(stream, 'component-ref').map((ref) => [`#${idOf(ref)}`, ref]));
    const catalog = new Map(findAll(stream, 'uri').map(({ attributes }) => [attributes.name, attributes.uri ?? '']));
    const parsed = new Map<Element, Element>();
    const oval = (href: string): Element | undefined => {
      const stub = target(refs.get(catalog.get(href) ?? ''));
      if (stub?.name !== 'oval_definitions') return undefined;
      if (!parsed.has(stub)) parsed.set(stub, expand(stub));
      return parsed.get(stub);
    };
    const extension = (href: string): Element | undefined => {
      const stub = extended.get(link(refs.get(catalog.get(href) ?? '')));
      return stub && children(expand(stub))[0];
    };
    const cpeItems = children(child(stream, 'dictionaries')).flatMap((ref) => children(target(ref), 'cpe-item'));
    const version = stream.attributes['scap-version'] ?? '';
    return children(child(stream, 'checklists')).flatMap((ref): [Element, Benchmark['stream']][] => {
      const node = target(ref);
      return node?.name === 'Benchmark' ? [[node, { version, oval, extension, cpeItems }]] : [];
    });
  });
}

/** The benchmarks of an XCCDF file, a data stream or an ARF, in the scanner's order; none for other XML. */
export function benchmarksIn({ text, source }: Input): Benchmark[] {
  const { root, expand } = outline(text, source, {
    drop: ['ocil', 'Signature', 'oval_results'],
    defer: ['Rule', 'oval_definitions', 'extended-component', 'TestResult'],
    thin: thinRule,
  });
  const [collection] = findAll(root, 'data-stream-collection');
  const found = collection
    ? streamsOf(collection, expand)
    : findAll(root, 'Benchmark').map((node) => [node, undefined] as const);
  return found.map(([node, stream]) => {
    const benchmark: Benchmark = { source, node, items: [], values: new Map(), expand, stream };
    collect(node, [], benchmark);
    return benchmark;
  });
}

export function noBenchmark(source: string): Refusal {
  return new Refusal(
    `${source} holds no XCCDF benchmark.`,
    "Give a SCAP data stream (ssg-*-ds.xml, or DISA's Benchmark zip) or, for a checklist, DISA's manual STIG.",
  );
}

export function rulesOf(benchmark: Benchmark): Item[] {
  return benchmark.items.filter(({ node }) => node.name === 'Rule');
}
