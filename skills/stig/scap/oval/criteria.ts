import { child, children, type Element } from '../../xml/parse.js';
import { isTrue } from './document.js';
import type { Evaluation } from './evaluation.js';
import { combine, negate } from './logic.js';
import type { Truth } from './types.js';

export interface TestNode {
  kind: 'test';
  id: string;
  wanted: boolean;
  /** Whether it has the wanted result. */
  met: Truth;
  /** It belongs to a definition that tells what kind of system this is. */
  inventory: boolean;
}

export interface GroupNode {
  kind: 'group';
  operator: string;
  parts: Node[];
  met: Truth;
}

/** The criteria with extended definitions written out, and negation moved down to the tests. */
export type Node = TestNode | GroupNode;

interface Context {
  wanted: boolean;
  inventory: boolean;
  definitions: string[];
}

const OPPOSITES: Record<string, string> = { AND: 'OR', OR: 'AND' };

function definitionNode(evaluation: Evaluation, id: string, outer: Context): Node {
  const definition = evaluation.element(id);
  const criteria = child(definition, 'criteria');
  if (!criteria || outer.definitions.includes(id)) return { kind: 'test', id, ...outer, met: 'unknown' };
  const inventory = outer.inventory || (outer.definitions.length > 0 && definition?.attributes.class === 'inventory');
  return toNode(evaluation, criteria, { ...outer, inventory, definitions: [...outer.definitions, id] });
}

function groupNode(evaluation: Evaluation, criteria: Element, context: Context): Node {
  const written = criteria.attributes.operator ?? 'AND';
  const members = children(criteria).filter(({ name }) => name !== 'notes');
  const opposite = OPPOSITES[written];
  // ONE and XOR have no opposite, so their negation stays with them.
  const parts = members.map((part) => toNode(evaluation, part, opposite ? context : { ...context, wanted: true }));
  const operator = context.wanted ? written : (opposite ?? `not ${written}`);
  const met = combine(
    opposite ? operator : written,
    parts.map((part) => part.met),
  );
  if (!opposite) return { kind: 'group', operator, parts, met: context.wanted ? met : negate(met) };
  const flat = parts.flatMap((part) => (part.kind === 'group' && part.operator === operator ? part.parts : part));
  return flat.length === 1 && flat[0] ? flat[0] : { kind: 'group', operator, parts: flat, met };
}

function toNode(evaluation: Evaluation, element: Element, outer: Context): Node {
  const { negate: negated, definition_ref = '', test_ref: id = '' } = element.attributes;
  const context = { ...outer, wanted: outer.wanted !== isTrue(negated) };
  if (element.name === 'extend_definition') return definitionNode(evaluation, definition_ref, context);
  if (element.name === 'criteria') return groupNode(evaluation, element, context);
  const { wanted, inventory } = context;
  const result = evaluation.result(id);
  return { kind: 'test', id, wanted, inventory, met: wanted ? result : negate(result) };
}

/** The root is met when the rule passes: for a vulnerability or a patch, XCCDF counts false as a pass. */
export function criteriaOf(evaluation: Evaluation): Node {
  const { definition } = evaluation.check;
  const wanted = !['vulnerability', 'patch'].includes(evaluation.element(definition)?.attributes.class ?? '');
  return definitionNode(evaluation, definition, { wanted, inventory: false, definitions: [] });
}

export function testsIn(node: Node): TestNode[] {
  return node.kind === 'test' ? [node] : node.parts.flatMap(testsIn);
}
