/** The latest run as the standing qualifies it: an item is shown as fixed only where its rules are no finding. */
import { countStatuses } from '../../journal/status.js';
import { contrary, rulesByItem } from '../../standing/items.js';
import { RULE_STATUSES } from '../../standing/words.js';
import type { ItemView, RuleRow, RunView, StandingView } from '../api.js';

function under(item: ItemView, rules: RuleRow[] | undefined): ItemView {
  const rule = item.status === 'fixed' ? contrary(rules) : undefined;
  if (!rule) return item;
  const { id, status, asked, duty } = rule;
  const reason = `Its check passes, but ${id} is ${RULE_STATUSES[status]}. ${duty?.reason ?? ''}`.trim();
  const excused = status === 'not_applicable' || item.exceptions;
  return { ...item, ...duty, reason, status: excused ? 'skipped' : asked ? 'escalated' : 'blocked' };
}

export function underStanding(run: RunView, { rules, fixes }: StandingView): RunView {
  const byItem = rulesByItem({ rules });
  // The standing arrives apart from the run, and may be from before the latest fixes.
  const known = new Set(fixes.map(({ id }) => id));
  const items = run.items.map((item) => (known.has(item.id) ? under(item, byItem.get(item.id)) : item));
  const lost = items.filter((item, at) => item.earlier && item !== run.items[at]).length;
  const counts = countStatuses(items.map(({ status }) => status));
  return { ...run, items, counts, fixedEarlier: run.fixedEarlier - lost };
}
