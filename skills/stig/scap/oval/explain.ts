import type { OvalCheck } from './types.js';
import type { Element } from '../../xml/parse.js';
import { criteriaOf, testsIn, type TestNode } from './criteria.js';
import { objectOf, type Entity, type Query } from './document.js';
import { Evaluation } from './evaluation.js';
import { recordedFor } from './recorded.js';
import type { EntityView, Finding, ObjectView, TestView } from './types.js';
import { UnmetPath } from './unmet.js';
import { countsItems } from './case.js';
import { VOCABULARY } from './vocabulary.js';
import { testWords } from './words.js';

function entityView({ name, operation, datatype, values, variable, account, nil }: Entity): EntityView {
  return {
    name,
    operation,
    datatype,
    values,
    ...(variable && { variable }),
    ...(account && { account }),
    ...(nil && { nil }),
  };
}

function objectView({ entities, behaviors, filters }: Query): ObjectView {
  return {
    entities: entities.map(entityView),
    behaviors,
    filters: filters.map(({ action, state }) => ({ action, entities: state.entities.map(entityView) })),
  };
}

function testView(evaluation: Evaluation, node: TestNode, path: UnmetPath): TestView {
  const { id, wanted } = node;
  const { states, ...test } = evaluation.test(id);
  const object = objectOf(evaluation.element(id));
  const objects = evaluation.members(object).map(objectView);
  const variable = test.type === 'variable' ? objects[0]?.entities[0]?.values[0]?.trim() : undefined;
  return {
    ...test,
    id,
    result: evaluation.result(id),
    wanted,
    unmet: path.tests.has(node),
    alternatives: path.tests.get(node) ?? [],
    escape: path.escapes.has(node),
    raw: !VOCABULARY[test.type],
    objects,
    counts: variable !== undefined && countsItems(evaluation, variable),
    sources: evaluation.sources(id).map((source) => ({ ...objectView(source), type: source.type })),
    states: states.map((state) => state.entities.map(entityView)),
    items: evaluation.object(object).items,
    words: testWords(evaluation, node),
  };
}

/** Why a check has its result. With no results, it describes what the check asks for. */
export function explain(check: OvalCheck, results: Element[]): Finding {
  const evaluation = new Evaluation(check, recordedFor(check.definition, results));
  const root = criteriaOf(evaluation);
  const path = new UnmetPath(evaluation, root, ['false', 'unknown']);
  return {
    tests: testsIn(root).map((node) => testView(evaluation, node, path)),
    unmet: path.lines,
  };
}
