import type { OvalCheck } from './types.js';
import { child, children, textOf, type Element } from '../../xml/parse.js';
import { accountBehind } from './accounts.js';
import { satisfies, survives } from './compare.js';
import { componentValues, type Values } from './components.js';
import { entityElements, indexOf, isTrue, objectOf, objectsBehind, statesOf, typeOf } from './document.js';
import type { Entity, Filter, Query, State } from './document.js';
import { combine, exists } from './logic.js';
import type { Collection, Recorded } from './recorded.js';
import { fromUnion } from './set-members.js';
import type { Item, Truth } from './types.js';

export const UNKNOWN: Collection = { items: [], partial: true };

/** A test with its states resolved. */
export interface Test {
  type: string;
  existence: string;
  check: string;
  stateOperator: string;
  states: State[];
}

export function filtered({ items, partial }: Collection, filters: Filter[]): Collection {
  const fates = items.map((item) => survives(item, filters));
  return { items: items.filter((_, at) => fates[at] === 'true'), partial: partial || fates.includes('unknown') };
}

export function itemResult(item: Item, test: Test): Truth {
  const results = test.states.map((state) => satisfies(item, state));
  return combine(test.stateOperator, results);
}

export function testResult(test: Test, { items, partial }: Collection): Truth {
  const existence = exists(test.existence, items.length, partial);
  if (test.states.length === 0 || test.existence === 'none_exist' || (items.length === 0 && !partial)) return existence;
  const results = items.map((item) => itemResult(item, test));
  return combine('AND', [existence, combine(test.check, partial ? [...results, 'unknown'] : results)]);
}

const identity = (item: Item): string => JSON.stringify(Object.entries(item).sort());

function joinSets(operator: string, [first = UNKNOWN, second]: Collection[]): Collection {
  if (!second) return first;
  const partial = first.partial || second.partial;
  const inSecond = new Set(second.items.map(identity));
  const onlyFirst = first.items.filter((item) => !inSecond.has(identity(item)));
  if (operator === 'UNION') return { items: [...onlyFirst, ...second.items], partial };
  if (operator === 'COMPLEMENT') return { items: second.partial ? [] : onlyFirst, partial };
  return { items: first.items.filter((item) => inSecond.has(identity(item))), partial };
}

/** One check as the scanner saw it. What the results do not hold is worked out where that is possible. */
export class Evaluation {
  private readonly variables = new Map<string, Values>();
  private readonly objects = new Map<string, Collection>();

  constructor(
    readonly check: OvalCheck,
    readonly recorded: Recorded,
  ) {}

  element(id: string): Element | undefined {
    return indexOf(this.check.document).get(id);
  }

  variable(id: string): Values {
    if (!this.variables.has(id)) {
      // The placeholder ends a circular reference.
      this.variables.set(id, undefined);
      this.variables.set(id, this.resolve(id));
    }
    return this.variables.get(id);
  }

  object(id: string): Collection {
    if (!this.objects.has(id)) {
      this.objects.set(id, UNKNOWN);
      this.objects.set(id, this.collect(id));
    }
    return this.objects.get(id) ?? UNKNOWN;
  }

  result(testId: string): Truth {
    return this.recorded.test(testId) ?? testResult(this.test(testId), this.object(objectOf(this.element(testId))));
  }

  test(id: string): Test {
    const element = this.element(id);
    const {
      check = 'all',
      check_existence = 'at_least_one_exists',
      state_operator = 'AND',
    } = element?.attributes ?? {};
    const states = statesOf(element).map((state) => this.state(state));
    return { type: typeOf(element), existence: check_existence, check, stateOperator: state_operator, states };
  }

  query(id: string): Query {
    const element = this.element(id);
    const behaviors = child(element, 'behaviors')?.attributes ?? {};
    return { id, type: typeOf(element), entities: this.entities(element), behaviors, filters: this.filters(element) };
  }

  /** The members of a set, each with the filters above it; any other object is its own only member. */
  members(id: string, above: string[] = []): Query[] {
    const inSet = (set: Element): Query[] =>
      [
        ...children(set, 'set').flatMap(inSet),
        ...children(set, 'object_reference').flatMap((member) => this.members(textOf(member).trim(), [...above, id])),
      ].map((query) => ({ ...query, filters: [...query.filters, ...this.filters(set)] }));
    const set = child(this.element(id), 'set');
    return above.includes(id) ? [] : set ? inSet(set) : [this.query(id)];
  }

  /** The objects that feed a test's variables, or a variable. */
  sources(id: string): Query[] {
    const own = this.members(objectOf(this.element(id))).map((member) => member.id);
    const behind = objectsBehind(this.check.document, id) ?? [];
    return behind.filter((object) => !own.includes(object)).map((object) => this.query(object));
  }

  protected resolve(id: string): Values {
    return this.compute(id) ?? this.recorded.variable(id);
  }

  protected collect(id: string): Collection {
    return (
      this.recorded.object(id) ??
      this.derive(id) ??
      fromUnion(this.check.document, this.recorded, this.query(id)) ??
      UNKNOWN
    );
  }

  protected compute(id: string): Values {
    const element = this.element(id);
    if (element?.name === 'external_variable') return this.check.variables[id];
    if (element?.name === 'constant_variable') return children(element, 'value').map(textOf);
    const [component] = entityElements(element);
    return component && componentValues(component, this);
  }

  /** The items of a set or a variable object, which need no look at the target; undefined for other objects. */
  protected derive(id: string): Collection | undefined {
    const element = this.element(id);
    const set = child(element, 'set');
    if (set) return this.setItems(set);
    if (typeOf(element) !== 'variable') return undefined;
    const variable = textOf(child(element, 'var_ref')).trim();
    const value = this.variable(variable);
    if (!value) return UNKNOWN;
    // OpenSCAP makes an item of each value.
    const items = value.map((one) => ({ var_ref: [variable], value: [one] }));
    return filtered({ items, partial: false }, this.filters(element));
  }

  protected filters(parent: Element | undefined): Filter[] {
    return children(parent, 'filter').map((filter) => ({
      action: filter.attributes.action === 'include' ? 'include' : 'exclude',
      state: this.state(textOf(filter).trim()),
    }));
  }

  private setItems(set: Element): Collection {
    const parts = [
      ...children(set, 'set').map((inner) => this.setItems(inner)),
      ...children(set, 'object_reference').map((member) => this.object(textOf(member).trim())),
    ];
    const kept = parts.map((part) => filtered(part, this.filters(set)));
    return joinSets(set.attributes.set_operator ?? 'UNION', kept);
  }

  private state(id: string): State {
    const element = this.element(id);
    return { operator: element ? (element.attributes.operator ?? 'AND') : 'missing', entities: this.entities(element) };
  }

  private entities(parent: Element | undefined): Entity[] {
    return entityElements(parent).map((element) => {
      const { var_ref, operation = 'equals', datatype = 'string', ...more } = element.attributes;
      const nil = Object.entries(more).some(([name, value]) => name.endsWith(':nil') && isTrue(value));
      const values = var_ref ? this.variable(var_ref) : nil ? [] : [textOf(element)];
      const account =
        var_ref && /^(?:user|group)_id$/.test(element.name) && accountBehind(this.check.document, var_ref);
      return {
        name: element.name,
        operation,
        datatype,
        values: values ?? [],
        ...(var_ref && { variable: this.element(var_ref)?.attributes.comment ?? var_ref }),
        ...(account && { account }),
        ...(var_ref && { variableId: var_ref }),
        ...(nil && { nil }),
        varCheck: more.var_check ?? 'all',
        entityCheck: more.entity_check ?? 'all',
        existence: more.check_existence ?? 'at_least_one_exists',
        unresolved: !values,
      };
    });
  }
}
