/** A check cannot name a file's owner or group. It looks the number up in a variable, which gives the name away. */
import { child, descendants, textOf, type Element } from '../../xml/parse.js';
import { indexOf, objectsBehind, typeOf } from './document.js';
import type { NamedAccount } from './types.js';

const NAME = /^[a-z_][\w.-]*$/i;

function soughtBy(object: Element | undefined): NamedAccount | undefined {
  const text = (entity: string): string => textOf(child(object, entity)).trim();
  if (typeOf(object) === 'password') {
    const { operation = 'equals' } = child(object, 'username')?.attributes ?? {};
    const name = operation === 'pattern match' ? /^\^(.*)\$$/.exec(text('username'))?.[1] : text('username');
    return name && NAME.test(name) && operation !== 'not equal' ? { kind: 'user', name } : undefined;
  }
  const database = /\/(passwd|group)$/.exec(text('filepath'))?.[1];
  const name = /^\^([^:]+):/.exec(text('pattern'))?.[1]?.replaceAll('\\', '');
  return database && name && NAME.test(name) ? { kind: database === 'group' ? 'group' : 'user', name } : undefined;
}

/** The one user or group that the variable looks up, in however many places. */
export function accountBehind(document: Element, variable: string): NamedAccount | undefined {
  const index = indexOf(document);
  if (descendants(index.get(variable), 'object_component').length === 0) return undefined;
  const [first, ...others] = (objectsBehind(document, variable) ?? []).map((id) => soughtBy(index.get(id)));
  return others.every((other) => other?.kind === first?.kind && other?.name === first?.name) ? first : undefined;
}
