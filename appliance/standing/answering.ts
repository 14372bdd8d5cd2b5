/** Giving answers: each goes into the file, and into the journal of its target. */
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../errors.js';
import type { Journal } from '../journal/store.js';
import { withLock } from '../loop/lock.js';
import { dayOf } from '../support/clock.js';
import { groupBy } from '../support/group.js';
import { behindLinks } from '../support/rewrite.js';
import { type Answer, answerSchema, digestOfText, keyOf, scopeOf } from '../journal/answer.js';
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

/** Finds the rules that a name means. A name that no scan knows stands for itself. */
export class RuleNames {
  private readonly named: Map<string, RuleStanding[]>;

  constructor({ rules }: TargetStanding) {
    this.named = groupBy(rules, namesOf);
  }

  rulesOf = ({ rule }: Answer): RuleStanding[] => this.named.get(keyOf(rule)) ?? [];
  idsOf = (answer: Answer): string[] => this.named.get(keyOf(answer.rule))?.map(({ id }) => id) ?? [keyOf(answer.rule)];
}

export function isFor({ target }: Pick<Desk, 'target'>, answer: Answer): boolean {
  return !answer.target || scopeOf(answer) === scopeOf({ target });
}

/** Ties an answer to the rule's text and evidence as they are, so that it wakes when either changes. */
export function bound(answer: Answer, { id, question }: Pick<RuleStanding, 'id' | 'question'>): Answer {
  if (!question) return { ...answer, rule: id };
  const text = answer.text ?? digestOfText(question.text);
  return { ...answer, rule: id, text, evidence: answer.evidence ?? (question.fingerprint || undefined) };
}

/**
 * Adds the answers that `choose` gives, while nobody else can. Each replaces what the rule had in the same scope, and one
 * for all targets also replaces this target's own.
 */
export async function addAnswers(desk: Desk, choose: (names: RuleNames) => Answer[], by: string): Promise<void> {
  const names = new RuleNames(presentStanding(desk));
  await withLock(`answers ${behindLinks(desk.file)}`, () => {
    const added = choose(names);
    const news = groupBy(added, (one) => names.idsOf(one).map((id) => `${id} ${scopeOf(one)}`));
    const replaced = (old: Answer): boolean =>
      names.idsOf(old).every((id) => news.has(`${id} ${scopeOf(old)}`) || (isFor(desk, old) && news.has(`${id} `)));
    if (added.length > 0) saveAnswers(desk.file, added, replaced);
    return Promise.resolve();
  });
  journalAnswers(desk, by);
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
  await addAnswers(desk, () => [bound(answer, { id, question })], by);
  return questioned(presentStanding(desk), id);
}
