import { expect, it } from 'vitest';
import { judge } from '../../../../skills/stig/grading/judge.js';
import { Watch } from '../../../../skills/stig/grading/watch.js';
import { viewWith } from '../subsystems/view.js';

const ruleWith = (checkScript: string) => ({
  id: 'r',
  title: '',
  description: '',
  checks: [],
  conditions: [],
  checkScript,
});

it.each([
  ['state="$(wall status)"; grep -q open <<<"$state" && exit 1', 'not_checked'],
  ['while read -r port; do :; done < <(/usr/sbin/wall ports | sort)', 'not_checked'],
  ['command -v wall || exit 0; wall status', 'pass'],
  ['wall() { grep x /etc/y; }; wall', 'pass'],
  ['grep -q wall /etc/y', 'pass'],
])("takes the scanner's pass of `%s`, on a guest without wall, for %s", async (script, verdict) => {
  const view = viewWith({ answers: { 'command -v': (names) => `${names.filter((one) => one === 'wall')}\n== end` } });
  const { grade } = await judge(ruleWith(script), { verdicts: new Map([['r', 'pass']]), oval: [] }, view);
  expect(grade.verdict).toBe(verdict);
});

it('grades such a rule again after any change', () => {
  expect(new Watch([ruleWith('true')], {}).affected(['file:/etc/any'])).toHaveLength(1);
});
