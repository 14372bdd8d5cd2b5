/** Each item under the rules that it counts towards, so that no list of items contradicts the standing. */
import { SEVERITIES, type Severity } from '../skill.js';
import { groupBy } from '../support/group.js';
import type { RuleStanding, RuleStatus } from './standing.js';
import { RULE_STATUSES } from './words.js';

/** As little of a rule as the dashboard is sent. */
interface Counted {
  status: RuleStatus;
  items: { id: string }[];
}

const GRAVEST_FIRST = Object.keys(RULE_STATUSES) as RuleStatus[];

/** By an item's id, with the gravest status first. An item that counts towards no rule is absent. */
export function rulesByItem<Rule extends Counted>({ rules }: { rules: Rule[] }): Map<string, Rule[]> {
  const sorted = rules.toSorted((a, b) => GRAVEST_FIRST.indexOf(a.status) - GRAVEST_FIRST.indexOf(b.status));
  return groupBy(sorted, ({ items }) => items.map(({ id }) => id));
}

/** The rule that keeps an item from being called fixed, however well its own check does. `rules` are its own. */
export function contrary<Rule extends Counted>([gravest]: Rule[] = []): Rule | undefined {
  return gravest?.status === 'not_a_finding' ? undefined : gravest;
}

interface Rated {
  severity: Severity;
}

export const worstFirst = (a: Rated, b: Rated): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);

/** The standing counts an item by the severity of its rules, which a manual may set otherwise than the content. */
export function ratedSeverity(item: Rated, rules: Rated[] = []): Severity {
  return (rules.toSorted(worstFirst)[0] ?? item).severity;
}

export function isAnsweredOpen({ status, answer }: RuleStanding): boolean {
  return status === 'open' && answer !== undefined;
}

/** Why a rule stands as it does, for a reader who has an item in hand whose own check says otherwise. */
export function groundOf({ id, status, answer, items, duty }: RuleStanding): string {
  const stands = `${id} is ${RULE_STATUSES[status]}`;
  if (answer && !answer.woken) return `${stands}, as ${answer.author} answered: ${answer.comment}`;
  const failing = items.filter(({ verdict }) => verdict === 'fail' || verdict === 'pending').map(({ name }) => name);
  if (failing.length > 0) return `${stands}, since it also needs ${failing.join(', ')}`;
  return duty ? `${stands}. ${duty.reason}` : stands;
}
