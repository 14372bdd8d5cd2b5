import { child, descendants, textOf, type Element } from '../../xml/parse.js';
import { selects, survives } from './compare.js';
import { entityNamed, indexOf, perElement, type Query } from './document.js';
import { covers } from './location.js';
import { combine, truth } from './logic.js';
import { pathOf, type Collection, type Recorded } from './recorded.js';
import type { Item, Truth } from './types.js';

const keepsAll = (object: Element): boolean =>
  descendants(object, 'filter').length === 0 &&
  descendants(object, 'set').every(({ attributes }) => (attributes.set_operator ?? 'UNION') === 'UNION');

/** For each object, the unfiltered unions that it is a member of. */
const unionsIn = perElement((document) => {
  const unions = new Map<string, string[]>();
  for (const [id = '', object] of indexOf(document)) {
    if (!child(object, 'set') || !keepsAll(object)) continue;
    for (const member of descendants(object, 'object_reference').map((reference) => textOf(reference).trim())) {
      unions.set(member, [...(unions.get(member) ?? []), id]);
    }
  }
  return unions;
});

function belongs(item: Item, query: Query): Truth {
  const inPlace = covers(query, pathOf(item), !item.filename?.[0]);
  if (query.type === 'file') return combine('AND', [inPlace, survives(item, query.filters)]);
  const [pattern] = item.pattern ?? [];
  const samePattern = pattern === undefined ? undefined : entityNamed(query, 'pattern')?.values.includes(pattern);
  const instance = selects(entityNamed(query, 'instance'), item.instance?.[0] ?? '');
  return combine('AND', [inPlace, truth(samePattern), instance, survives(item, query.filters)]);
}

/** OpenSCAP can record a set without its members. A member's items are then picked out of a union that holds them all. */
export function fromUnion(document: Element, recorded: Recorded, query: Query): Collection | undefined {
  if (query.type !== 'file' && query.type !== 'textfilecontent54') return undefined;
  const above = new Set([query.id]);
  for (const id of above) for (const union of unionsIn(document).get(id) ?? []) above.add(union);
  const whole = [...above].map((id) => recorded.object(id)).find((collection) => collection !== undefined);
  if (!whole) return undefined;
  const fates = whole.items.map((item) => belongs(item, query));
  return {
    items: whole.items.filter((_, at) => fates[at] === 'true'),
    partial: whole.partial || fates.includes('unknown'),
  };
}
