import { isDeepStrictEqual } from 'node:util';
import type { OvalCheck } from './types.js';
import { child, type Element } from '../../xml/parse.js';
import { collectFiles } from './collect-files.js';
import { collectSystem } from './collect-system.js';
import type { Values } from './components.js';
import { criteriaOf } from './criteria.js';
import { objectOf, objectsBehind, type Query } from './document.js';
import { Evaluation, testResult, UNKNOWN } from './evaluation.js';
import { PACKAGE_TYPES, UNIT_TYPES } from './influence.js';
import { isLiteral, literalPaths, readsFiles } from './location.js';
import { verdict } from './logic.js';
import { recordedFor, type Collection } from './recorded.js';
import type { Rehearsal, Truth, World } from './types.js';
import { UnmetPath } from './unmet.js';

/** The check in a changed world. An object that the world leaves alone keeps the very collection that it had. */
class Changed extends Evaluation {
  constructor(
    private readonly before: Evaluation,
    private readonly world: World,
  ) {
    super(before.check, before.recorded);
  }

  override result(testId: string): Truth {
    if (!this.dependsOnChange(testId)) return this.before.result(testId);
    return testResult(this.test(testId), this.object(objectOf(this.element(testId))));
  }

  protected override resolve(id: string): Values {
    return this.dependsOnChange(id) ? this.compute(id) : this.before.variable(id);
  }

  protected override collect(id: string): Collection {
    const before = this.before.object(id);
    const query = this.query(id);
    if (query.type === 'variable' || child(this.element(id), 'set')) {
      return this.dependsOnChange(id, id) ? (this.derive(id) ?? UNKNOWN) : before;
    }
    const moved = !isDeepStrictEqual(comparable(query), comparable(this.before.query(id)));
    const collected = readsFiles(query)
      ? collectFiles({ query, before, recorded: this.recorded, moved }, this.world)
      : moved
        ? UNKNOWN
        : collectSystem(query, before, this.world);
    return this.packagesMayAlter(query, collected, before) ? UNKNOWN : (collected ?? before);
  }

  private dependsOnChange(id: string, except?: string): boolean {
    const objects = objectsBehind(this.check.document, id) ?? [];
    return objects.some((object) => object !== except && this.object(object) !== this.before.object(object));
  }

  /** A package brings or takes files, accounts, units and other packages, which the world does not list. */
  private packagesMayAlter(query: Query, collected: Collection | undefined, before: Collection): boolean {
    const changes = Object.values(this.world.packages ?? {});
    if (changes.length === 0 || ['uname', 'family', 'partition', 'sysctl'].includes(query.type)) return false;
    if (UNIT_TYPES.includes(query.type)) return !collected;
    const written = (path: string): boolean => this.world.files?.[path] !== undefined;
    if (collected && (PACKAGE_TYPES.includes(query.type) || (isLiteral(query) && literalPaths(query).every(written)))) {
      return false;
    }
    const found = (collected ?? before).items.length > 0;
    return found ? changes.includes(false) && !collected : changes.includes(true);
  }
}

/** The order of a variable's values makes no difference to what is collected. */
function comparable({ entities, filters }: Query): string[][] {
  const all = [...entities, ...filters.flatMap((filter) => filter.state.entities)];
  return all.map(({ values, unresolved }) => [String(unresolved), ...new Set(values.toSorted())]);
}

/**
 * What the scanner would say after a change, worked out without the target. In doubt the result is unknown, and the guest
 * alone judges the plan. That is so for files that a package or a generator brings, for accounts, mounts, a command's
 * output and the clock, and for a pattern that JavaScript cannot run within a second.
 */
export function rehearse(check: OvalCheck, results: Element[], world: World): Rehearsal {
  const evaluation = new Changed(new Evaluation(check, recordedFor(check.definition, results)), world);
  const root = criteriaOf(evaluation);
  return { result: verdict(root.met), unmet: new UnmetPath(evaluation, root, ['false']).lines };
}
