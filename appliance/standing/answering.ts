/** Giving answers: each goes into the file, and into the journal of its target. */
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../errors.js';
import type { Journal } from '../journal/store.js';
import { withLock } from '../loop/lock.js';
import { dayOf } from '../support/clock.js';
import { groupBy } from '../support/group.js';
import { type Answer, answerSchema, digestOfText, keyOf } from './answer.js';
import { answersFor, parseEntries, saveAnswers } from './answers-file.js';
import { type RuleStanding, type TargetStanding, namesOf, rulesNamed, standingOf } from './standing.js';

export interface Desk {
  file: string;
  target: string;
  journal: Journal;
}

export interface Reply {
  rule: string;
  status: string;
  comment: string;
  expires: string;
  author: string;
  allTargets?: boolean;
  /** The fingerprint of the evidence that the person read. */
  evidence?: string;
}

export function presentStanding({ file, target, journal }: Desk): TargetStanding {
  return standingOf(journal.refresh(), answersFor(file, target), Date.now());
}

/** Records the answers as they now are, where the file has changed, by whoever's hand. */
export function journalAnswers({ file, target, journal }: Desk, by: string): void {
  const answers = JSON.parse(JSON.stringify(answersFor(file, target))) as Answer[];
  journal.update((state) => (isDeepStrictEqual(state.answers, answers) ? [] : [{ type: 'answered', answers, by }]));
}

/** Ties an answer to the rule's text and evidence as they are, so that it wakes when either changes. */
function bound(answer: Answer, { id, question }: RuleStanding): Answer {
  if (!question) return { ...answer, rule: id };
  const text = answer.text ?? digestOfText(question.text);
  return { ...answer, rule: id, text, evidence: answer.evidence ?? (question.fingerprint || undefined) };
}

/**
 * Each replaces what the rule had in the same scope, and one for all targets also replaces this target's own. Returns
 * the standing that results.
 */
export async function addAnswers(desk: Desk, answers: Answer[], by: string): Promise<TargetStanding> {
  const named = groupBy(presentStanding(desk).rules, namesOf);
  const added = answers.flatMap(
    (answer) => named.get(keyOf(answer.rule))?.map((rule) => bound(answer, rule)) ?? answer,
  );
  const idsOf = ({ rule }: Answer): string[] => named.get(keyOf(rule))?.map(({ id }) => id) ?? [keyOf(rule)];
  const news = groupBy(added, idsOf);
  const replaced = (old: Answer): boolean =>
    idsOf(old).every((id) =>
      news.get(id)?.some(({ target }) => target === old.target || (!target && old.target === desk.target)),
    );
  await withLock(`answers ${desk.file}`, () => Promise.resolve(saveAnswers(desk.file, added, replaced)));
  journalAnswers(desk, by);
  return presentStanding(desk);
}

function questioned(standing: TargetStanding, name: string): RuleStanding {
  const rules = rulesNamed(standing, name);
  const [rule, ...more] = rules.filter(({ question }) => question);
  if (rule && more.length === 0) return rule;
  if (rule)
    throw new Refusal(`"${name}" can mean ${[rule, ...more].map(({ id }) => id).join(' or ')}.`, 'Give one of those.');
  if (rules.length > 0) {
    throw new Refusal(
      `The scanner settles ${name}, so it takes no answer.`,
      'A finding that you accept takes a waiver. `answers` lists the rules that wait for a person.',
    );
  }
  throw new Refusal(
    `Nothing on this target is called "${name}".`,
    standing.scannedAt
      ? '`answers` lists the rules that wait for a person.'
      : 'Begin with `scan`, which gathers the evidence.',
  );
}

export async function giveAnswer(
  desk: Desk,
  { allTargets, evidence, ...reply }: Reply,
  by: string,
): Promise<RuleStanding> {
  const today = dayOf(Date.now());
  const answer = parseEntries(
    answerSchema,
    { ...reply, answered: today, target: allTargets ? undefined : desk.target },
    'The answer',
  );
  if (answer.expires < today)
    throw new Refusal(`${answer.expires} has passed.`, 'Give the last day on which the answer holds.');
  const { id, question } = questioned(presentStanding(desk), answer.rule);
  if (evidence !== undefined && evidence !== question?.fingerprint)
    throw new Refusal(`The evidence for ${id} is no longer what you read.`, 'Read it again.');
  return questioned(await addAnswers(desk, [{ ...answer, rule: id }], by), id);
}
