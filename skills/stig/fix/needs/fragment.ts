import { PACKAGE_TYPES } from '../../scap/oval/influence.js';
import { proseOf } from '../rule-text.js';
import type { Situation } from '../situation.js';

/** One line does not make a main configuration file, unless the rule says to add it or a package brings the rest. */
export function whyFragment(path: string, { files, rule, tests }: Situation): string | undefined {
  const isMain = /^\/etc\/[^/.]+\/[^/]+\.conf$/.test(path);
  const awaitsPackage = tests.some((test) => test.unmet && PACKAGE_TYPES.includes(test.type));
  if (!isMain || files.get(path)?.kind !== 'absent' || awaitsPackage) return undefined;
  if (/\b(add|create)\b/i.test(proseOf(rule))) return undefined;
  return `${path} does not exist, and one line would not make it work: install or create the whole file first.`;
}
