/** A person's word on a rule that no scanner settles, and when it stops holding. */
import { z } from 'zod';
import type { Question } from '../skill.js';
import { DAY, dayOf } from '../support/clock.js';
import { sha256 } from '../support/digest.js';
import { oneLine } from '../support/text.js';

/** Each with the other ways in which checklists and attestations spell it. */
const SPELLINGS = {
  not_a_finding: /^(?:notafinding|nf|pass(?:ed)?)$/,
  open: /^(?:open|o|finding|fail(?:ed)?)$/,
  not_applicable: /^(?:notapplicable|na)$/,
};
export type AnsweredStatus = keyof typeof SPELLINGS;
const STATUSES = Object.keys(SPELLINGS) as [AnsweredStatus, ...AnsweredStatus[]];

export function statusNamed(word: string): AnsweredStatus | undefined {
  return STATUSES.find((status) => SPELLINGS[status].test(word.toLowerCase().replace(/[^a-z]/g, '')));
}

const words = z.string('is missing').trim().min(1, 'is empty');
/** Also 2027/3/1, and a day with a time. A day that begins with its month could be read in two ways. */
export const daySchema = words
  .transform((text) => {
    const [, year, month = '', day = ''] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]|$)/.exec(text) ?? [];
    return year ? `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}` : text;
  })
  .pipe(z.iso.date('must be a day such as 2027-03-31, which the calendar has'));

export const answerSchema = z.strictObject({
  /** Any of the rule's names. */
  rule: words,
  /** Absent: every target. */
  target: words.optional(),
  status: words.transform(statusNamed).pipe(z.enum(STATUSES, `must be one of ${STATUSES.join(', ')}`)),
  comment: words.max(30_000),
  author: words,
  answered: daySchema.optional(),
  /** Its last day, in UTC. */
  expires: daySchema,
  /** Digests of the rule's text and of the evidence that were answered. Where one is absent, any will do. */
  text: words.optional(),
  evidence: words.optional(),
});

export type Answer = z.output<typeof answerSchema>;

/** White space moves between releases of a text, and means nothing. */
export const digestOfText = (text: string): string => sha256(text.replace(/\s/g, '')).slice(0, 12);

/** A rule's number without the revision that each release moves. */
export const keyOf = (name: string): string => name.toLowerCase().replace(/(?<=\d)(?:r\d+)?(?:_rule)?$/, '');

/** Whom an answer is for. A target's name is a host's, in which case means nothing. */
export const scopeOf = ({ target = '' }: Pick<Answer, 'target'>): string => target.toLowerCase();

/** Without the question, only the expiry can be judged. */
export function whyWoken(answer: Answer, question: Question | undefined, now: number): string | undefined {
  const { expires, text, evidence } = answer;
  if (expires < dayOf(now)) return `expired after ${expires}`;
  if (!question) return undefined;
  if (text && text !== digestOfText(question.text)) return 'was for another text of the rule';
  const same = !evidence || evidence === question.fingerprint || evidence === question.formerFingerprint;
  return same ? undefined : 'was for other evidence';
}

/** A day that is still to come, in every time zone, is a slip and dates nothing. */
export function dayGiven({ answered }: Answer, now: number): string | undefined {
  return answered && answered <= dayOf(now + DAY) ? answered : undefined;
}

const GRAVEST_FIRST: AnsweredStatus[] = ['open', 'not_a_finding', 'not_applicable'];

/** Where the days do not tell, a finding must not be lost. Their order in the file never counts. */
export function newestOf<One extends Answer>(answers: One[], now: number): One | undefined {
  const days = answers.map((one) => dayGiven(one, now));
  const last = days.toSorted().findLast(Boolean);
  const expired = ({ expires }: Answer): number => Number(expires < dayOf(now));
  return answers
    .filter((_, at) => !days[at] || days[at] === last)
    .sort(
      (a, b) =>
        expired(a) - expired(b) ||
        GRAVEST_FIRST.indexOf(a.status) - GRAVEST_FIRST.indexOf(b.status) ||
        b.expires.localeCompare(a.expires) ||
        a.comment.localeCompare(b.comment),
    )[0];
}

/** Of one rule's answers on one target. Its own stands before one for all, even once it has woken, but for a newer finding. */
export function prevailing(answers: Answer[], question: Question | undefined, now: number): Answer | undefined {
  const [own, common] = [true, false].map((named) =>
    newestOf(
      answers.filter(({ target }) => !!target === named),
      now,
    ),
  );
  if (!own || !common) return own ?? common;
  return common.status === 'open' && !whyWoken(common, question, now) ? newestOf([own, common], now) : own;
}

export function sameWords(a: Answer, b: Answer): boolean {
  return a.status === b.status && digestOfText(a.comment) === digestOfText(b.comment);
}

/** Enough to tell an answer from another to the same rule. */
export function inShort({ status, author, answered, comment }: Answer): string {
  return `${status} by ${author}, ${answered ?? 'undated'} ("${oneLine(comment, 80)}")`;
}
