import type { Rule } from '../../../../../skills/stig/scap/content/types.js';
import type { OvalCheck } from '../../../../../skills/stig/scap/oval/types.js';
import { and, check, ovalTest } from '../../scap/oval/build.js';

export function ruleOf(id: string, more: Partial<Rule> = {}): Rule {
  const words = { title: id, description: '', fixText: '', severity: 'medium' as const };
  const names = { stigIds: [id], vulnIds: [], svIds: [], ccis: [], nist: [], groups: [] };
  const parts = { requires: [], conflicts: [], values: {}, checks: [], conditions: [] };
  return { id, shortId: id, ...words, ...names, ...parts, ...more };
}

export const oneTest = (type: string, object: string, state = ''): OvalCheck =>
  check(and('t'), ovalTest('t', type, object, state));
