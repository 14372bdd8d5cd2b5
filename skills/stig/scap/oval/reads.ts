import type { OvalCheck } from './types.js';
import type { Element } from '../../xml/parse.js';
import { entityNamed, literals, objectsBehind, type Query } from './document.js';
import { Evaluation } from './evaluation.js';
import { influences, PACKAGE_TYPES } from './influence.js';
import { isLiteral, literalPaths, roots } from './location.js';
import { recordedFor } from './recorded.js';
import type { Reads } from './types.js';

const LARGE_TREES = /^\/(var(\/lib)?|home|opt|usr(\/share)?|(usr\/(local\/)?)?(lib|lib64|libexec|bin|sbin))?$/;

function walksLargeTree(query: Query): boolean {
  if (query.type.startsWith('rpmverify')) return true;
  if (query.type === 'shellcommand') return /\bfind\s|\brpm\s+-V/.test(entityNamed(query, 'command')?.values[0] ?? '');
  const unresolved = query.entities.some((entity) => entity.unresolved && entity.name.endsWith('path'));
  if (unresolved) return query.behaviors.recurse_direction === 'down';
  return !isLiteral(query) && roots(query).some((root) => LARGE_TREES.test(root));
}

/** What a check reads on the target. `results` resolves the paths that come from the target, and may be empty. */
export function reads(check: OvalCheck, results: Element[]): Reads {
  const evaluation = new Evaluation(check, recordedFor(check.definition, results));
  const objects = objectsBehind(check.document, check.definition);
  const queries = (objects ?? []).map((id) => evaluation.query(id));
  const onPackages = queries.filter(({ type }) => PACKAGE_TYPES.includes(type));
  return {
    touches: (resource) => !objects || queries.some((query) => influences(resource, query)),
    walks: queries.some(walksLargeTree),
    packages: [...new Set(onPackages.flatMap((query) => literals(entityNamed(query, 'name'))))],
    paths: [...new Set(queries.flatMap(literalPaths))],
  };
}
