/** What the report says of each item. Its rules decide, and its own check speaks only where it counts towards none. */
import { isOpen } from '../../journal/state.js';
import { SEVERITIES } from '../../skill.js';
import { type Duty, dutyFor, isFinding, isFixed } from '../../standing/grades.js';
import { isAnsweredOpen, rulesByItem } from '../../standing/items.js';
import type { RuleStanding } from '../../standing/standing.js';
import { RULE_STATUSES } from '../../standing/words.js';
import type { RunRecord, Standing } from '../record.js';
import type { Words } from '../reporter.js';

/** In reading order, each with its tone. */
export const RESULTS = {
  Open: 'bad',
  'Not reviewed': 'warn',
  Fixed: 'good',
  Pass: 'good',
  'Not checked': 'plain',
  'Not applicable': 'plain',
} as const;
export type Result = keyof typeof RESULTS;

export interface Row extends Standing {
  rules: RuleStanding[];
  result: Result;
  /** Of an open finding that lies in this item, and not in another of its rule's. */
  duty?: Duty;
}

/** What each section of the report is drawn from. */
export interface Results {
  rows: Row[];
  record: RunRecord;
  words: Words;
}

function resultOf(standing: Standing, [rule]: RuleStanding[]): Result {
  const { verdict } = standing.after;
  const passed = isFixed(standing) ? 'Fixed' : 'Pass';
  if (rule && (verdict !== 'not_applicable' || rule.question))
    return rule.status === 'not_a_finding' ? passed : (RULE_STATUSES[rule.status] as Result);
  if (isFinding(standing) || isOpen(standing.after)) return 'Open';
  if (verdict === 'pass') return passed;
  return verdict === 'not_applicable' ? 'Not applicable' : 'Not checked';
}

/** Open findings first, and among those the gravest. */
export function rowsOf(record: RunRecord): Row[] {
  const byItem = rulesByItem(record.target);
  const rows = record.standings.map((standing): Row => {
    const rules = byItem.get(standing.after.item) ?? [];
    const result = resultOf(standing, rules);
    const own = result === 'Open' && (isFinding(standing) || rules.length === 0);
    return { ...standing, rules, result, duty: own ? dutyFor(standing, record) : rules.find(isAnsweredOpen)?.duty };
  });
  const rank = ({ result, record: { item } }: Row): number =>
    10 * Object.keys(RESULTS).indexOf(result) + SEVERITIES.indexOf(item.severity);
  return rows.sort((a, b) => rank(a) - rank(b));
}
