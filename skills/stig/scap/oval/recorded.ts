import { child, children, textOf, type Element } from '../../xml/parse.js';
import { perElement } from './document.js';
import type { Item, Truth } from './types.js';

export interface Collection {
  items: Item[];
  /** There may be more items than these. */
  partial: boolean;
}

const byAttribute = (elements: Element[], name: string): Map<string | undefined, Element> =>
  new Map(elements.map((element) => [element.attributes[name], element]));

const isPresent = (element: Element): boolean => (element.attributes.status ?? 'exists') === 'exists';

const toItem = perElement((element) => {
  const item = new Map<string, string[]>();
  for (const entity of children(element).filter(isPresent)) {
    const values = item.get(entity.name) ?? [];
    values.push(textOf(entity));
    item.set(entity.name, values);
  }
  return Object.fromEntries(item);
});

function resultOf(element: Element | undefined): Truth | undefined {
  const result = element?.attributes.result;
  if (result === undefined || result === 'not evaluated') return undefined;
  return result === 'true' || result === 'false' || result === 'not applicable' ? result : 'unknown';
}

/** A file item's path; that of a directory has no file name. */
export function pathOf(item: Item): string {
  const path = item.filepath?.[0] || `${item.path?.[0] ?? ''}/${item.filename?.[0] ?? ''}`;
  return path.replace(/\/+/g, '/').replace(/(?<=.)\/$/, '');
}

/** What the scanner wrote into one `oval_results` element. */
export class Recorded {
  private readonly definitions;
  private readonly tests;
  private readonly objects;
  private readonly items;
  private readonly variables = new Map<string | undefined, string[]>();
  private files?: Map<string, Item>;

  constructor(results?: Element) {
    const system = child(child(results, 'results'), 'system');
    const collected = child(system, 'oval_system_characteristics');
    this.definitions = byAttribute(children(child(system, 'definitions')), 'definition_id');
    this.tests = byAttribute(children(child(system, 'tests')), 'test_id');
    this.objects = byAttribute(children(child(collected, 'collected_objects')), 'id');
    this.items = byAttribute(children(child(collected, 'system_data')).filter(isPresent), 'id');
    for (const test of this.tests.values()) this.noteVariables(children(test, 'tested_variable'));
    for (const object of this.objects.values()) this.noteVariables(children(object, 'variable_value'));
  }

  private noteVariables(values: Element[]): void {
    for (const id of new Set(values.map((value) => value.attributes.variable_id))) {
      this.variables.set(id, [...new Set(values.filter((value) => value.attributes.variable_id === id).map(textOf))]);
    }
  }

  definition(id: string): Truth | undefined {
    return resultOf(this.definitions.get(id));
  }

  test(id: string): Truth | undefined {
    return resultOf(this.tests.get(id));
  }

  variable(id: string): string[] | undefined {
    return this.variables.get(id);
  }

  object(id: string): Collection | undefined {
    const object = this.objects.get(id);
    if (!object) return undefined;
    const items = children(object, 'reference').flatMap(({ attributes }) => this.items.get(attributes.item_ref) ?? []);
    return {
      items: items.map(toItem),
      partial: !['complete', 'does not exist'].includes(object.attributes.flag ?? ''),
    };
  }

  /** The owner and mode of a file, whichever object collected them. */
  file(path: string): Item | undefined {
    this.files ??= new Map(
      [...this.items.values()]
        .filter(({ name }) => name === 'file_item')
        .map((element) => [pathOf(toItem(element)), toItem(element)]),
    );
    return this.files.get(path);
  }
}

const recordedIn = perElement((results) => new Recorded(results));

/** Ids are unique only within a document, so everything comes from the results that evaluated the definition. */
export function recordedFor(definition: string, results: Element[]): Recorded {
  return results.map(recordedIn).find((recorded) => recorded.definition(definition)) ?? new Recorded();
}
