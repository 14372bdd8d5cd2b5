import type { Step } from '../steps.js';
import { splitLines } from '../lines.js';

export const OURS = '/etc/audit/rules.d/stigwright.rules';

/** DISA's checks read audit.rules, which augenrules writes anew from rules.d at each start of auditd. */
export function inRulesFolder(path: string, after: string, texts: Map<string, string>): Step[] | undefined {
  const before = splitLines(texts.get(path) ?? '');
  if (!before.some((line) => /^#.*generated from \/etc\/audit\/rules\.d/.test(line))) return undefined;
  const added = splitLines(after).filter((line) => !before.includes(line));
  return added.length > 0 ? added.map((line) => ({ step: 'set_line', path: OURS, line })) : undefined;
}
