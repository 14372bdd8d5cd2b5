import { child, children, textOf, type Element } from '../../xml/parse.js';
import type { EntityView } from './types.js';

export interface Entity extends EntityView {
  /** How many of `values` must match, and how many of the item's values. */
  varCheck: string;
  entityCheck: string;
  existence: string;
  /** Its variable's values could not be worked out. */
  unresolved: boolean;
  variableId?: string;
  /** What its variable is read from, in words. */
  meaning?: string;
}

export interface State {
  operator: string;
  entities: Entity[];
}

export interface Filter {
  action: 'include' | 'exclude';
  state: State;
}

/** An object that is not a set, with its variables resolved. */
export interface Query {
  id: string;
  type: string;
  entities: Entity[];
  behaviors: Record<string, string>;
  filters: Filter[];
}

/** Remembers `build`'s answer for as long as the element lives. */
export function perElement<T>(build: (element: Element) => T): (element: Element) => T {
  const built = new WeakMap<Element, T>();
  return (element) => {
    const value = built.get(element) ?? build(element);
    built.set(element, value);
    return value;
  };
}

/** The definitions, tests, objects, states and variables of an `oval_definitions` element. */
export const indexOf = perElement(
  (document) =>
    new Map(children(document).flatMap((section) => children(section).map((part) => [part.attributes.id, part]))),
);

export const isTrue = (text: string | undefined): boolean => text === 'true' || text === '1';

export const typeOf = (element: Element | undefined): string =>
  element?.name.replace(/_(test|object|state)$/, '') ?? 'missing';

export const objectOf = (test: Element | undefined): string => child(test, 'object')?.attributes.object_ref ?? '';

export const statesOf = (test: Element | undefined): string[] =>
  children(test, 'state').map((state) => state.attributes.state_ref ?? '');

export const entityElements = (parent: Element | undefined): Element[] =>
  children(parent).filter(({ name }) => !['behaviors', 'filter', 'set', 'notes', 'Signature'].includes(name));

export const entityNamed = (query: Pick<Query, 'entities'>, name: string): Entity | undefined =>
  query.entities.find((entity) => entity.name === name);

/** The values of an entity that names things outright. */
export const literals = (entity: Entity | undefined): string[] => (entity?.operation === 'equals' ? entity.values : []);

function referencesIn(element: Element): string[] {
  const inText = ['object_reference', 'filter', 'var_ref'].includes(element.name) ? [textOf(element).trim()] : [];
  const inAttributes = Object.entries(element.attributes).flatMap(([name, id]) => (name.endsWith('_ref') ? [id] : []));
  return [...inText, ...inAttributes, ...children(element).flatMap(referencesIn)];
}

/** Every object that `id` depends on, by any route, sets aside; undefined where a reference leads nowhere. */
export function objectsBehind(document: Element, id: string): string[] | undefined {
  const index = indexOf(document);
  const reached = new Set([id]);
  const objects: string[] = [];
  for (const next of reached) {
    const element = index.get(next);
    if (!element) return undefined;
    if (element.name.endsWith('_object') && !child(element, 'set')) objects.push(next);
    for (const reference of referencesIn(element)) reached.add(reference);
  }
  return objects;
}
