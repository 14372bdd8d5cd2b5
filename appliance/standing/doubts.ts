/** What the answers file holds that does not count as it is written, so that no merge or slip of the hand goes unseen. */
import type { Config } from '../config.js';
import { groupBy } from '../support/group.js';
import { nearest, oneLine } from '../support/text.js';
import { inShort, prevailing, sameWords, scopeOf } from '../journal/answer.js';
import { RuleNames } from './answering.js';
import { answersFile, answersFor } from './answers-file.js';
import type { TargetStanding } from './standing.js';

/** Looking for the name that was meant is slow, and so many unknown names are no slips. */
const MOST_GUESSED = 10;

function unknown(kind: string, names: string[], known: () => string[]): string[] {
  const all = [...new Set(names)];
  const guessed = all.map((name) => {
    const meant = all.length <= MOST_GUESSED && nearest(name, known());
    return meant ? `${name} (did you mean ${meant}?)` : name;
  });
  return all.length > 0 ? [`the answers for these count for nothing, since ${kind}: ${guessed.join(', ')}`] : [];
}

export function doubtsAbout(
  config: Pick<Config, 'answers' | 'targets'>,
  target: string,
  standing: TargetStanding,
): string[] {
  const { byScope, cuts } = answersFile(config.answers);
  const targets = (): string[] => config.targets.map(({ name }) => name);
  const others = [...byScope].filter(([scope]) => scope && scope !== scopeOf({ target }));
  const configured = new Set(others.length > 0 ? targets().map((name) => scopeOf({ target: name })) : []);
  const strangers = others.flatMap(([scope, [first]]) => (configured.has(scope) ? [] : (first?.target ?? [])));

  const names = new RuleNames(standing);
  const answers = answersFor(config.answers, target);
  const ruleless = standing.scannedAt ? answers.filter((one) => names.rulesOf(one).length === 0) : [];
  const byRule = groupBy(answers, names.idsOf);
  const clashes = standing.rules.flatMap(({ id, question }) => {
    const own = byRule.get(id) ?? [];
    const first = question && prevailing(own, question, Date.now());
    if (!first) return [];
    // A target's own answer is the way to make an exception to one for all.
    const losers = own.filter((one) => !sameWords(one, first) && (one.target || !first.target));
    return losers.map((one) => `${id} has two answers. This counts: ${inShort(first)}. This does not: ${inShort(one)}`);
  });
  return [
    ...unknown('the config has no such target', strangers, targets),
    ...unknown(
      `${target} has no such rule`,
      ruleless.map(({ rule }) => rule),
      () => standing.rules.flatMap(({ id, aliases }) => [id, ...aliases]),
    ),
    ...clashes,
    ...cuts,
  ].map((doubt) => oneLine(`${config.answers}: ${doubt}.`));
}
