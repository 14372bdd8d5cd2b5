import { children, textOf, type Element } from '../../xml/parse.js';
import { escapePattern } from './pcre-syntax.js';
import { findAll } from './pcre.js';
import type { Collection } from './recorded.js';

/** Undefined where they cannot be worked out. */
export type Values = string[] | undefined;

interface Sources {
  variable(id: string): Values;
  object(id: string): Collection;
}

const MOST_COMBINATIONS = 10_000;

function product(lists: string[][], join: (left: string, right: string) => string): Values {
  if (lists.length === 0 || lists.reduce((size, list) => size * list.length, 1) > MOST_COMBINATIONS) return undefined;
  return lists.reduce((lefts, rights) => lefts.flatMap((left) => rights.map((right) => join(left, right))));
}

function arithmetic(operation: string | undefined, lists: string[][]): Values {
  const results = product(lists, (a, b) => String(operation === 'add' ? Number(a) + Number(b) : Number(a) * Number(b)));
  return results?.includes('NaN') ? undefined : results;
}

function capture(pattern: string, values: string[]): Values {
  const found = values.map((value) => findAll(pattern, value));
  return found.includes(undefined) ? undefined : found.map((all) => all?.[0]?.groups[0] ?? '');
}

function applyFunction({ name, attributes }: Element, lists: string[][]): Values {
  const values = lists.flat();
  const { character = '', delimiter = '', pattern = '' } = attributes;
  switch (name) {
    case 'concat':
      return product(lists, (left, right) => left + right);
    case 'arithmetic':
      return arithmetic(attributes.arithmetic_operation, lists);
    case 'count':
      // For OpenSCAP, a count of nothing has no value.
      return values.length > 0 ? [String(values.length)] : [];
    case 'unique':
      return [...new Set(values)];
    case 'split':
      return values.flatMap((value) => value.split(delimiter));
    case 'begin':
      return values.map((value) => (value.startsWith(character) ? value : character + value));
    case 'end':
      return values.map((value) => (value.endsWith(character) ? value : value + character));
    case 'escape_regex':
      return values.map(escapePattern);
    case 'regex_capture':
      return capture(pattern, values);
    case 'substring': {
      const start = Math.max(Number(attributes.substring_start), 1) - 1;
      const length = Number(attributes.substring_length);
      return values.map((value) => value.slice(start, length < 0 ? undefined : start + length));
    }
    default:
      // Such as time_difference, which needs the target's clock.
      return undefined;
  }
}

/** The values of one component of a local variable. */
export function componentValues(component: Element, sources: Sources): Values {
  const { name, attributes } = component;
  if (name === 'literal_component') return [textOf(component)];
  if (name === 'variable_component') return sources.variable(attributes.var_ref ?? '');
  if (name === 'object_component') {
    const { items, partial } = sources.object(attributes.object_ref ?? '');
    const fields = items.map((item) => item[attributes.item_field ?? '']);
    return partial || attributes.record_field || fields.includes(undefined)
      ? undefined
      : fields.flatMap((f) => f ?? []);
  }
  const lists = children(component).map((part) => componentValues(part, sources));
  return lists.every((list) => list !== undefined) ? applyFunction(component, lists) : undefined;
}
