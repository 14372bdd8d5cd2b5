/** A night whose fixes all pass their checks, under rules that stand in every other way. */
import { statusOf } from '../../../appliance/cli/status.js';
import { scan } from '../../../appliance/loop/scan.js';
import { giveAnswer } from '../../../appliance/standing/answering.js';
import { never } from '../loop/helpers.js';
import { good } from '../loop/world.js';
import { AGE, FIRST, SCREEN, SECOND, night } from './night.js';

export const [AGE_RULE, HALVES_RULE, SCREEN_RULE] = ['10', '20', '30'].map((end) => `TEST-01-0000${end}`);
const RULES = {
  [AGE]: [AGE_RULE, 'Check the age.'],
  [FIRST]: [HALVES_RULE, 'Check both halves.'],
  [SECOND]: [HALVES_RULE, 'Check both halves.'],
  [SCREEN]: [SCREEN_RULE, 'Check the screen.'],
};

/** `asked` says, for each item whose rule has a question, whether the rule's commands confirm it. */
export async function disputed(asked: Record<string, boolean>, changes = {}) {
  const fixable = Object.keys(RULES).map((id) => [
    id,
    { upstream: good(id), passing: false, obstacle: undefined, ...changes[id] },
  ]);
  const n = night(Object.fromEntries(fixable));
  const { w, config } = n;
  const { grading } = w;
  n.table.waivers = [];
  w.grading = (ids) => {
    const { items, grades, artifacts } = grading(ids);
    return {
      artifacts,
      items: items.map((item) => {
        const [id, title] = RULES[item.id];
        return { ...item, requirements: [{ id, title, aliases: [], severity: item.severity }] };
      }),
      grades: grades.map((grade) => {
        const [[id, text], confirmed] = [RULES[grade.item], asked[grade.item]];
        const question = { id, text, confirmed, why: 'Another release.', evidence: [], fingerprint: 'same' };
        return confirmed === undefined ? grade : { ...grade, questions: [question] };
      }),
    };
  };
  await w.run({ noModel: true });
  const desk = { file: config.answers, target: 'web1', journal: w.journal };
  const settings = { limits: w.limits };
  return {
    ...n,
    desk,
    scan: () => scan(w.parts(), never),
    status: () => statusOf({ name: 'web1', config, settings }, w.journal.state),
    answer: (rule, status, comment = 'Two accounts never expire.') =>
      giveAnswer(desk, { rule, status, comment, author: 'Ines', expires: '2999-01-31' }, 'olga'),
  };
}
