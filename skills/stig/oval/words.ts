import { meets } from './compare.js';
import type { TestNode } from './criteria.js';
import { isTrue, objectOf, objectsBehind, type Entity, type Filter, type Query, type State } from './document.js';
import { itemResult, type Evaluation, type Test } from './evaluation.js';
import { MODE_BITS, modeOf, octal } from './mode.js';
import { condition, listed, short, shown } from './phrases.js';
import type { Collection } from './recorded.js';
import type { Item } from './types.js';
import { generalLabel, VOCABULARY, type Vocabulary } from './vocabulary.js';

/** A state that items should (or should not) satisfy. */
interface Demand {
  state: State;
  positive: boolean;
}

interface Case extends Test, Collection {
  node: TestNode;
  queries: Query[];
  vocabulary: Vocabulary;
}

const HASH = /\$(?:\d[a-z]?|g?y|sha1|md5)\$[^\s:"]{8,}|grub\.pbkdf2\.\S{20,}/g;

const label = (test: Case, entity: string, item?: Item): string =>
  test.vocabulary.label?.(entity, item, test.queries) ?? generalLabel(entity);

function modeWanted(demands: Demand[], mode = 0): string | undefined {
  let [forbidden, required] = [0, 0];
  for (const { state, positive } of demands) {
    for (const { name, values, operation } of state.entities) {
      const bit = MODE_BITS.get(name) ?? 0;
      if ((isTrue(values[0]) === (operation === 'equals')) === positive) required |= bit;
      else forbidden |= bit;
    }
  }
  const limits = [
    ...(forbidden ? [`no more than ${octal((0o777 | mode | required) & ~forbidden)}`] : []),
    ...(required ? [`at least ${octal(required)}`] : []),
  ];
  return limits.length > 0 ? limits.join(' and ') : undefined;
}

const isList = ({ name, operation }: Entity): boolean =>
  ['mount_options', 'dependency', 'flag'].includes(name) && operation === 'equals';

const listWanted = (entity: Entity, positive: boolean): string =>
  `${positive === (entity.entityCheck !== 'none satisfy') ? 'to include' : 'not to include'} ${condition(entity, true)}`;

function entityWords(test: Case, item: Item, entity: Entity, positive: boolean): string {
  const values = item[entity.name] ?? [];
  const wanted = condition(entity, positive);
  const name = label(test, entity.name, item);
  if (entity.name === 'password') return `the password field is not shown, wanted ${wanted}`;
  if (isList(entity))
    return `${name} are ${values.length > 12 ? `${values.length} in all` : values.join(',')}, wanted ${listWanted(entity, positive)}`;
  return `${name} is ${listed(values.map(shown)) || 'not set'}, wanted ${wanted}`;
}

/** What is wrong with one item; where nothing is, how it meets the demands. */
function itemWords(test: Case, item: Item, demands: Demand[], joiner: string): string {
  const all = demands.flatMap(({ state, positive }) => state.entities.map((entity) => ({ entity, positive })));
  const wrong = all.filter(({ entity, positive }) => meets(item, entity) !== String(positive));
  const told = wrong.length > 0 ? wrong : all;
  const parts = told.map(({ entity, positive }) =>
    MODE_BITS.has(entity.name)
      ? `mode is ${item.uread ? octal(modeOf(item)) : 'not known'}, wanted ${modeWanted(demands, modeOf(item))}`
      : entityWords(test, item, entity, positive),
  );
  const [lead = '', ...others] = new Set(parts);
  const found = lead.slice(0, lead.indexOf(', wanted ') + ', wanted '.length);
  const rest = others.map((part) => (part.startsWith(found) ? part.slice(found.length) : part));
  return `${test.vocabulary.subject(item)}: ${[lead, ...rest].join(joiner)}`;
}

function demandWords(test: Case, demands: Demand[], joiner: string): string {
  const parts = demands.flatMap(({ state, positive }) =>
    state.entities.map((entity) =>
      MODE_BITS.has(entity.name)
        ? `mode ${modeWanted(demands)}`
        : `${label(test, entity.name)} ${isList(entity) ? listWanted(entity, positive) : condition(entity, positive)}`,
    ),
  );
  return [...new Set(parts)].join(joiner);
}

/** What the filters ask of an item that is to be kept (include) or dropped (exclude). Mere scope is left out. */
function filterDemands({ queries, type }: Case, fate: Filter['action']): Demand[] {
  const isScope = ({ name }: Entity): boolean =>
    ['filepath', 'path', 'filename', 'username'].includes(name) || (name === 'type' && type === 'file');
  return queries
    .flatMap((query) => query.filters)
    .map(({ action, state }) => ({
      state: { ...state, entities: state.entities.filter((entity) => !isScope(entity)) },
      positive: action === fate,
    }))
    .filter(({ state }) => state.entities.length > 0);
}

function eachItem(items: Item[], describe: (item: Item) => string): string {
  const described = [...new Set(items.slice(0, 20).map(describe))].slice(0, 5);
  const whole = items.length <= 20 && new Set(items.map(describe)).size === described.length;
  return described.join('; ') + (whole ? '' : `; and ${items.length - described.length} more`);
}

function absenceWords(test: Case, sought: string): string {
  const { items, vocabulary, partial, queries } = test;
  const demands = filterDemands(test, 'exclude');
  if (items.length > 0 && demands.length > 0) return eachItem(items, (item) => itemWords(test, item, demands, ' or '));
  if (demands.length > 0) return `${sought}: wanted ${demandWords(test, demands, ' or ')}`;
  const found =
    items.length > 0 ? `${presentWords(test)},` : partial ? `${sought}:` : `${sought}${vocabulary.missing},`;
  return `${found} wanted ${vocabulary.none(queries)}`;
}

function presentWords({ items, vocabulary }: Case): string {
  return eachItem(items, (item) => vocabulary.subject(item) + vocabulary.present(item));
}

function presenceWords(test: Case, sought: string): string {
  const { items, vocabulary, node, check, existence } = test;
  const positive = node.wanted !== check.startsWith('none');
  const demands = test.states.map((state) => ({ state, positive }));
  const either = test.stateOperator === 'OR' && test.states.length > 1;
  const joiner = (either || test.states[0]?.operator === 'OR') === positive ? ' or ' : ' and ';
  const some = vocabulary.some(test.queries);
  if (items.length === 0) {
    const detail = demandWords(test, [...demands, ...filterDemands(test, 'include')], joiner);
    if (test.partial && detail && !test.type.includes('content')) return `${sought}: wanted ${detail}`;
    return `${sought}${test.partial ? ':' : `${vocabulary.missing},`} wanted ${some}${detail && `, with ${detail}`}`;
  }
  if (existence === 'only_one_exists' && items.length > 1) {
    return `${presentWords(test)}: ${items.length} found, wanted exactly one`;
  }
  if (demands.length === 0) return `${presentWords(test)}, wanted ${some}`;
  const wrong = items.filter((item) => itemResult(item, test) !== String(positive));
  const told = eachItem(wrong.length > 0 ? wrong : items, (item) => itemWords(test, item, demands, joiner));
  const quantity = { 'at least one': ' (one is enough)', 'only one': ' (for exactly one)' }[check];
  return told + (items.length > 1 && node.wanted ? (quantity ?? '') : '');
}

function rawWords(test: Test, queries: Query[], node: TestNode, items: Item[]): string {
  const written = (entities: Entity[]): string =>
    entities.map(({ name, operation, values }) => `${name} ${operation} ${listed(values.map(shown))}`).join(', ');
  return [
    `${test.type} test ${node.id} (shown raw), wanted ${node.wanted}: ${test.existence}, check ${test.check}`,
    ...queries.map((query) => `object: ${written(query.entities)}`),
    ...test.states.map((state) => `state: ${written(state.entities)}`),
    ...(items.length > 0 ? [`found: ${eachItem(items, (item) => short(JSON.stringify(item), 300))}`] : []),
  ].join('; ');
}

/** A variable's id means nothing to a reader: its comment, and what it is worked out from, do. */
function variableVocabulary(evaluation: Evaluation, node: TestNode, general: Vocabulary, query?: Query): Vocabulary {
  const id = query?.entities[0]?.values[0]?.trim() ?? '';
  const sources = (objectsBehind(evaluation.check.document, id) ?? []).map((object) => evaluation.query(object));
  const from = sources.flatMap((source) => (source.type === 'variable' ? [] : VOCABULARY[source.type]?.sought(source)));
  const comment = evaluation.element(id)?.attributes.comment || evaluation.element(node.id)?.attributes.comment;
  const subject = `"${short(comment ?? id)}"${from.length > 0 ? ` (from ${listed(from.map(String))})` : ''}`;
  return { ...general, sought: () => [subject], subject: () => subject };
}

function sentence(evaluation: Evaluation, node: TestNode): string {
  const test = evaluation.test(node.id);
  const object = objectOf(evaluation.element(node.id));
  if (!evaluation.element(object)) return `${node.id} cannot be evaluated: the content does not say what it reads`;
  const queries = evaluation.members(object);
  const collection = evaluation.object(object);
  const general = VOCABULARY[test.type];
  if (!general) return rawWords(test, queries, node, collection.items);
  const vocabulary = test.type === 'variable' ? variableVocabulary(evaluation, node, general, queries[0]) : general;
  const whole = { ...test, ...collection, node, queries, vocabulary };
  const sought = listed(queries.flatMap((query) => vocabulary.sought(query)));
  const forbids = test.existence === 'none_exist';
  const wantsNone = node.wanted ? forbids : !forbids && test.states.length === 0;
  const words = wantsNone ? absenceWords(whole, sought) : presenceWords(whole, sought);
  return evaluation.recorded.test(node.id) === 'unknown' && node.met === 'unknown'
    ? `${words} (the scanner could not evaluate this)`
    : words;
}

/** What a test found and what it wants, on one line, with no password hash and no control character. */
export function testWords(evaluation: Evaluation, node: TestNode): string {
  return sentence(evaluation, node)
    .replace(HASH, '<hash>')
    .replace(/\p{Cc}/gu, ' ');
}
