import { child, descendants } from '../../xml/parse.js';
import { criteriaOf, testsIn, type TestNode } from './criteria.js';
import { objectOf, type Entity, type Query, type State } from './document.js';
import type { Evaluation, Test } from './evaluation.js';
import { eachItem, listed, short, shown } from './phrases.js';
import type { Collection } from './recorded.js';
import type { Item } from './types.js';
import { generalLabel, TEXT, VOCABULARY, type Vocabulary } from './vocabulary.js';

/** A test as a reader thinks of it, which is not always how the content states it. */
export interface Case extends Test, Collection {
  node: TestNode;
  queries: Query[];
  vocabulary: Vocabulary;
}

export const textSources = (evaluation: Evaluation, id: string): Query[] =>
  evaluation.sources(id).filter(({ type }) => type === 'textfilecontent54');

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

/** The states as demands on the captured value of a line. */
const onLine = (states: State[]): State[] =>
  states.map((state) => ({
    ...state,
    entities: state.entities.map((entity) => ({ ...entity, name: 'subexpression' })),
  }));

export function countsItems(evaluation: Evaluation, variable: string): boolean {
  return descendants(evaluation.element(variable), 'count').length > 0;
}

/** A variable's id means nothing to a reader. The line that it is read from does, or else its comment. */
function variableCase(evaluation: Evaluation, test: Case): Case {
  const id = test.queries[0]?.entities[0]?.values[0]?.trim() ?? '';
  const sources = evaluation.sources(id).filter(({ type }) => type !== 'variable');
  const lines = sources.flatMap((source) => evaluation.object(source.id).items);
  const isCount = countsItems(evaluation, id);
  if (sources.length > 0 && sources.length === textSources(evaluation, id).length) {
    const asText = {
      ...test,
      type: 'textfilecontent54',
      queries: sources,
      vocabulary: TEXT,
      states: onLine(test.states),
    };
    if (lines.length === 0 && test.items.length === 0) return isCount ? { ...asText, states: [] } : asText;
    const items = test.items.flatMap(({ value = [] }) => {
      const line = lines.findLast(({ subexpression }) => subexpression?.at(-1)?.split(/[\s=]/).at(-1) === value[0]);
      return line ? { ...line, subexpression: value } : [];
    });
    if (!isCount && items.length > 0 && items.length === test.items.length) return { ...asText, items };
  }
  const from = sources.flatMap((source) => VOCABULARY[source.type]?.sought(source) ?? []);
  const comment = evaluation.element(id)?.attributes.comment || evaluation.element(test.node.id)?.attributes.comment;
  const subject = `"${short(comment ?? id)}"${from.length > 0 ? ` (from ${listed(from)})` : ''}`;
  return { ...test, vocabulary: { ...test.vocabulary, sought: () => [subject], subject: () => subject } };
}

/** Content often tests that a line exists, and in another test what its value is. Whoever adds the line needs both. */
function withValueWanted(evaluation: Evaluation, test: Case): Case {
  const isSameLine = (id: string): boolean =>
    evaluation.members(objectOf(evaluation.element(id))).some((member) => test.queries.some((q) => q.id === member.id));
  const other = testsIn(criteriaOf(evaluation))
    .filter(({ id, wanted }) => wanted && isSameLine(id))
    .map(({ id }) => evaluation.test(id))
    .find(({ existence, check, states }) => existence === 'any_exist' && check === 'all' && states.length > 0);
  return other ? { ...test, states: other.states, stateOperator: other.stateOperator } : test;
}

/** A variable that only reads one field of something is put as that. Its comment was written for the content's authors. */
function meaningOf(evaluation: Evaluation, id: string): string | undefined {
  const { object_ref: object, item_field: field } = child(evaluation.element(id), 'object_component')?.attributes ?? {};
  const queries = object ? evaluation.members(object) : [];
  const vocabulary = VOCABULARY[queries[0]?.type ?? 'variable'];
  const isNamed = ({ entities }: Query): boolean => entities.every(({ values, nil }) => values.length > 0 || nil);
  if (!field || !vocabulary || queries[0]?.type === 'variable' || !queries.every(isNamed)) return undefined;
  const sought = listed(queries.flatMap((query) => vocabulary.sought(query)));
  return vocabulary === TEXT
    ? `the value from ${TEXT.some(queries)} in ${sought}`
    : `the ${generalLabel(field)} of ${sought}`;
}

function withMeanings(evaluation: Evaluation, test: Case): Case {
  const told = (state: State): State => ({
    ...state,
    entities: state.entities.map((entity) =>
      entity.variableId && entity.values.length === 0
        ? { ...entity, meaning: meaningOf(evaluation, entity.variableId) }
        : entity,
    ),
  });
  const queries = test.queries.map((query) => ({
    ...query,
    filters: query.filters.map((filter) => ({ ...filter, state: told(filter.state) })),
  }));
  return { ...test, queries, states: test.states.map(told) };
}

/** A string, ready to show, where there are no plain words for the test. */
export function caseOf(evaluation: Evaluation, node: TestNode): Case | string {
  const object = objectOf(evaluation.element(node.id));
  if (!evaluation.element(object)) return `${node.id} cannot be evaluated: the content does not say what it reads`;
  const stated = evaluation.test(node.id);
  const queries = evaluation.members(object);
  const collection = evaluation.object(object);
  const vocabulary = VOCABULARY[stated.type];
  if (!vocabulary) return rawWords(stated, queries, node, collection.items);
  const test = withMeanings(evaluation, { ...stated, ...collection, node, queries, vocabulary });
  if (test.type === 'variable') return variableCase(evaluation, test);
  const wantsLine = vocabulary === TEXT && node.wanted && test.existence !== 'none_exist';
  return wantsLine && test.items.length + test.states.length === 0 ? withValueWanted(evaluation, test) : test;
}
