/** Merges answers from elsewhere with those in the file, so that none is lost to an older one. */
import type { Question } from '../skill.js';
import { DAY, dayOf } from '../support/clock.js';
import { groupBy } from '../support/group.js';
import {
  type Answer,
  dayGiven,
  inShort,
  newestOf,
  prevailing,
  sameWords,
  scopeOf,
  whyWoken,
} from '../journal/answer.js';
import { type Desk, type RuleNames, addAnswers, bound, isFor } from './answering.js';
import { readAnswers } from './answers-file.js';

export interface Merged {
  taken: number;
  /** How many the file had already. */
  unchanged: number;
  /** The rules of those taken that no scan has left to a person. */
  unused: string[];
  /** Each names a rule and a reason: why an answer that was taken does not hold, and why one was not taken. */
  woken: string[];
  left: string[];
}

/** Why the answer that is `held` stays. Nothing where the new one may take its place. */
function whyKept(held: Answer, answer: Answer, question: Question | undefined, now: number): string | undefined {
  const [lapsed, stale] = [held, answer].map((one) => whyWoken(one, question, now));
  if (stale && !lapsed) return `it ${stale}`;
  const [then, day] = [held, answer].map((one) => dayGiven(one, now));
  if (day && then && day !== then) return day < then ? 'it is older' : undefined;
  if (day && then) return answer.status === 'open' && held.status !== 'open' ? undefined : 'it is of the same day';
  // An undated answer was given before today, and before it expired.
  if (day && (day > dayOf(now - DAY) || day > held.expires)) return undefined;
  if (lapsed && !stale && held.status !== 'open') return undefined;
  return `nothing shows that it is newer${answer.answered ? '' : ' (--answered gives its day)'}`;
}

function merge(desk: Desk, answers: Answer[], names: RuleNames, merged: Merged): Answer[] {
  const now = Date.now();
  const placesOf = (answer: Answer): string[] => names.idsOf(answer).map((id) => `${id} ${scopeOf(answer)}`);
  // This target's evidence says nothing of another's.
  const questionFor = (answer: Answer): Question | undefined =>
    isFor(desk, answer) ? names.rulesOf(answer).find(({ id }) => id === answer.rule)?.question : undefined;
  const filed = groupBy(readAnswers(desk.file), placesOf);
  const perRule = answers.flatMap((answer) => {
    const rules = names.rulesOf(answer).map((rule) => (isFor(desk, answer) ? rule : { id: rule.id }));
    return rules.length > 0 ? rules.map((rule) => bound(answer, rule)) : answer;
  });
  return [...groupBy(perRule, (one) => placesOf(one).join()).values()].flatMap((alike) => {
    const answer = newestOf(alike, now);
    if (!answer) return [];
    const { rule, target = desk.target } = answer;
    for (const other of alike.filter((one) => !sameWords(one, answer)))
      merged.left.push(`${rule}: a second answer, ${inShort(other)}`);
    const question = questionFor(answer);
    const [common = [], own = []] = [undefined, target].map((scope) =>
      placesOf({ ...answer, target: scope }).flatMap((place) => filed.get(place) ?? []),
    );
    // One for all would replace both. One for a target would hide whichever counts there.
    const rivals = answer.target
      ? [prevailing([...common, ...own], question, now)]
      : [newestOf(common, now), newestOf(own, now)];
    for (const held of rivals.filter((one) => one !== undefined)) {
      const why = whyKept(held, answer, question, now);
      const identical = sameWords(held, answer) && held.author === answer.author && held.expires === answer.expires;
      if (identical && held.target && !answer.target) continue;
      if (identical) merged.unchanged++;
      else if (why) merged.left.push(`${rule}: ${inShort(answer)}, since ${why}. This stays: ${inShort(held)}`);
      if (identical || why) return [];
    }
    const woken = whyWoken(answer, question, now);
    if (woken) merged.woken.push(`${rule}: it ${woken}`);
    if (!names.rulesOf(answer).some((one) => one.question)) merged.unused.push(rule);
    merged.taken++;
    return answer;
  });
}

export async function importAnswers(desk: Desk, answers: Answer[], by: string): Promise<Merged> {
  const merged: Merged = { taken: 0, unchanged: 0, unused: [], woken: [], left: [] };
  await addAnswers(desk, (names) => merge(desk, answers, names, merged), by);
  return merged;
}
