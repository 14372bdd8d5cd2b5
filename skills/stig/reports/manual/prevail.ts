/** Where the content follows another revision of the STIG and asks for another value, the manual's prevails. */
import { type Obstacle, groupBy } from '../../../../appliance/sdk.js';
import { entity, examples } from '../../scap/oval/entities.js';
import { textObjects } from '../../scap/oval/places.js';
import type { Step } from '../../subsystems/steps.js';
import type { Manual } from '../types.js';
import { testsOf, withCounterparts } from '../../fix/rules/catalogue.js';
import type { Rule } from '../../scap/content/types.js';
import type { TestView } from '../../scap/oval/types.js';
import { type Demand, type Gap, type View, evidenceLines, linesBehindVariables } from '../../subsystems/evidence.js';
import { waitFor } from '../../subsystems/subsystem.js';
import { type Limit, limitsIn, valueIn } from './limits.js';

/** Neither a pattern, nor a shell's variable, nor an example with a part left open. */
const isLiteral = (value: string): boolean => /^[\w@.,+%" -]+$/.test(value);

/** Whether this XCCDF value is what the rule sets the key to, by its name or by a line of the fix that joins the two. */
function feeds({ fix }: Rule, id: string, key: string): boolean {
  const sets = (line: string): boolean => valueIn(line, key)?.replace(/[${}"]/g, '') === id;
  return id.toLowerCase().endsWith(`_${key.toLowerCase()}`) || (fix?.script.split('\n').some(sets) ?? false);
}

/** The values of the key that this test insists on. Empty where it takes others too, or is about something else. */
function insistedOn(test: TestView, key: string): string[] {
  if (!test.wanted || test.existence === 'none_exist') return [];
  const lines = textObjects(test).flatMap((object) => examples(entity(object, 'pattern')));
  const values = lines.flatMap((line) => valueIn(line.trim(), key) ?? []);
  if (values.length === 0) return [];
  const states = test.states.flat().filter(({ name }) => name === 'subexpression');
  const exact = states.every(({ operation }) => operation === 'equals' || operation === 'pattern match');
  const wanted = states.length > 0 ? states.flatMap(examples) : values;
  return exact && wanted.every(isLiteral) ? wanted : [];
}

/**
 * A number on the side that the check itself prefers is no finding here, whatever the manual's letter. Ubuntu's calls
 * PASS_MAX_DAYS below 60 one, and to follow it would loosen a server.
 */
function offends({ checks }: Rule, limit: Limit, value: string): boolean {
  if (!isLiteral(value) || limit.allows(value)) return false;
  const operations = testsOf(checks).flatMap(({ states }) => states.flat().map(({ operation }) => operation));
  const bounded = (side: string): boolean => operations.some((operation) => operation.startsWith(side));
  const above = Number(value) - Number(limit.value);
  return !(bounded('less') ? above < 0 : bounded('greater') && above > 0);
}

export class ManualValues {
  private readonly limits: Map<string, (Limit & { stigId: string })[]>;

  constructor({ requirements }: Pick<Manual, 'requirements'>) {
    const all = requirements.flatMap(({ stigId, checkText }) =>
      limitsIn(checkText).map((limit) => ({ ...limit, stigId })),
    );
    this.limits = groupBy(all, ({ stigId }) => stigId.toUpperCase());
  }

  /** By short id, the manual's value for each XCCDF value that it calls a finding. The fix and the check both take it. */
  corrections(rules: Rule[]): Map<string, string> {
    return new Map(
      rules.flatMap((rule) =>
        this.of(rule).flatMap((limit) =>
          Object.entries(rule.values)
            .filter(([id, value]) => feeds(rule, id, limit.key) && offends(rule, limit, value))
            .map(([id]) => [id, limit.value] as const),
        ),
      ),
    );
  }

  /** Where a check passes only with a value that the manual calls a finding, no fix can satisfy both. */
  conflict(item: Rule): Obstacle | undefined {
    for (const rule of withCounterparts(item)) {
      for (const limit of this.of(rule)) {
        const tailored = Object.entries(rule.values).filter(([id]) => feeds(rule, id, limit.key));
        const wanted = [
          ...tailored.map(([, value]) => value).filter(isLiteral),
          ...testsOf(rule.checks).flatMap((test) => insistedOn(test, limit.key)),
        ];
        if (wanted.length === 0 || !wanted.every((value) => offends(rule, limit, value))) continue;
        const source = tailored[0] ? `Take ${tailored[0][0]} out of the tailoring` : 'Use content for this revision';
        const lender = rule === item ? '' : `, or list ${rule.shortId} in stig.content.outdated`;
        return waitFor(
          `manual:${rule.shortId}`,
          `Its check wants ${limit.key} to be "${wanted[0]}", so no fix can satisfy both it and the manual. ${limit.stigId} says: ${limit.finding}`,
          `${source}${lender}. Or set "${limit.sample}" by hand, and record a waiver that says why the scanner fails it.`,
        );
      }
    }
    return undefined;
  }

  /** The lines on which the scanner's pass rests, and which the manual calls a finding. */
  findings(rule: Rule, tests: TestView[], view: View, demand: Demand): Gap[] {
    const limits = this.of(rule);
    if (limits.length === 0) return [];
    const lines = [...evidenceLines(tests, /^\//, view), ...linesBehindVariables(tests, /^\/etc\/ssh\//, view)];
    return lines.flatMap(({ path, line }) =>
      limits.flatMap((limit): Gap[] => {
        const value = valueIn(line, limit.key);
        if (value === undefined || !offends(rule, limit, value)) return [];
        const at = line.indexOf(value, line.toLowerCase().indexOf(limit.key.toLowerCase()) + limit.key.length);
        const right = line.slice(0, at) + limit.value + line.slice(at + value.length);
        const text = view.files.text(path)?.replaceAll(line, () => right);
        const cure: Step[] = [{ step: 'set_line', path, replace: line, line: right }];
        return [
          {
            text: `${path} has "${line}", and ${limit.stigId} says: ${limit.finding}`,
            paths: [path],
            line,
            cure: demand.wouldFail({ files: { [path]: { text } } }) ? [] : cure,
          },
        ];
      }),
    );
  }

  private of({ stigIds }: Rule): (Limit & { stigId: string })[] {
    return stigIds.flatMap((id) => this.limits.get(id) ?? []);
  }
}
