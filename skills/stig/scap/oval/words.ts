import { caseOf, textSources, type Case } from './case.js';
import { meets } from './compare.js';
import type { TestNode } from './criteria.js';
import { isTrue, type Entity, type Filter, type State } from './document.js';
import { itemResult, type Evaluation } from './evaluation.js';
import { MODE_BITS, modeOf, octal } from './mode.js';
import { condition, eachItem, listed, places, shownFor } from './phrases.js';
import type { Item } from './types.js';
import { generalLabel, TEXT } from './vocabulary.js';

/** A state that items should (or should not) satisfy. */
interface Demand {
  state: State;
  positive: boolean;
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

/** How a sentence opens, with what was found, and how it ends. Several demands on one value share the opening. */
type Halves = [opening: string, demand: string];

function entityWords(test: Case, item: Item, entity: Entity, positive: boolean): Halves {
  const values = item[entity.name] ?? [];
  const wanted = condition(entity, positive);
  const name = label(test, entity.name, item);
  if (entity.name === 'password') return ['the password field is not shown, wanted ', wanted];
  if (isList(entity)) {
    const has = entity.values.some((value) => values.includes(value));
    const found = values.length > 12 ? `${has ? 'include' : 'lack'} it` : `are ${values.join(',')}`;
    return ['', `wanted ${name} ${listWanted(entity, positive)}, and they ${found}`];
  }
  return [`${name} is ${listed(values.map((value) => shownFor(entity, value))) || 'not set'}, wanted `, wanted];
}

/** What is wrong with one item; where nothing is, how it meets the demands. */
function itemWords(test: Case, item: Item, demands: Demand[], joiner: string): string {
  const all = demands.flatMap(({ state, positive }) => state.entities.map((entity) => ({ entity, positive })));
  const wrong = all.filter(({ entity, positive }) => meets(item, entity) !== String(positive));
  const told = wrong.length > 0 ? wrong : all;
  const parts = told.map(({ entity, positive }): Halves =>
    MODE_BITS.has(entity.name)
      ? [`mode is ${item.uread ? octal(modeOf(item)) : 'not known'}, wanted `, `${modeWanted(demands, modeOf(item))}`]
      : entityWords(test, item, entity, positive),
  );
  const said = [...new Map(parts.map((part) => [part.join(''), part])).values()].map(([opening, demand], at) =>
    at > 0 && opening === parts[0]?.[0] ? demand : opening + demand,
  );
  return `${test.vocabulary.subject(item)}: ${said.join(joiner)}`;
}

function demandWords(test: Case, demands: Demand[], joiner: string): string {
  const parts = demands.flatMap(({ state, positive }) =>
    state.entities.map((entity) =>
      MODE_BITS.has(entity.name)
        ? `mode ${modeWanted(demands)}`
        : `${label(test, entity.name)} ${isList(entity) ? listWanted(entity, positive) : condition(entity, positive)}`,
    ),
  );
  const lead = `${label(test, demands[0]?.state.entities[0]?.name ?? '')} `;
  return [...new Set(parts)]
    .map((part, at) => (at > 0 && part.startsWith(lead) ? part.slice(lead.length) : part))
    .join(joiner);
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

/** Where a variable has no known value, the lines that it is read from say what it stands for. */
function missingSources(evaluation: Evaluation, test: Case): string {
  const entities = [...test.queries, ...test.states, ...test.queries.flatMap((q) => q.filters.map((f) => f.state))];
  if (
    !entities.some((part) =>
      part.entities.some(
        ({ variable, values, account, meaning }) => variable && values.length === 0 && !account && !meaning,
      ),
    )
  )
    return '';
  const empty = textSources(evaluation, test.node.id).filter(({ id }) => evaluation.object(id).items.length === 0);
  return empty.length > 0 ? ` (it comes from ${TEXT.some(empty)} in ${listed(empty.flatMap(places))})` : '';
}

function sentence(evaluation: Evaluation, node: TestNode): string {
  const test = caseOf(evaluation, node);
  if (typeof test === 'string') return test;
  const sought = listed(
    test.queries.flatMap((query) => test.vocabulary.sought(query)),
    test.type.includes('content') || test.type === 'file' ? ', ' : ' or ',
  );
  const forbids = test.existence === 'none_exist';
  const wantsNone = node.wanted ? forbids : !forbids && test.states.length === 0;
  const words = wantsNone ? absenceWords(test, sought) : presenceWords(test, sought);
  const undecided = evaluation.recorded.test(node.id) === 'unknown' && node.met === 'unknown';
  return words + (missingSources(evaluation, test) || (undecided ? ' (the scanner could not evaluate this)' : ''));
}

/** What a test found and what it wants, on one line, with no password hash and no control character. */
export function testWords(evaluation: Evaluation, node: TestNode): string {
  return sentence(evaluation, node)
    .replace(HASH, '<hash>')
    .replace(/\p{Cc}/gu, ' ');
}
