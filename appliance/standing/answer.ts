/** A person's word on a rule that no scanner settles, and when it stops holding. */
import { z } from 'zod';
import type { Question } from '../skill.js';
import { dayOf } from '../support/clock.js';
import { sha256 } from '../support/digest.js';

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
  .pipe(z.iso.date('must be a day such as 2027-03-31'));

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

export function whyWoken({ expires, text, evidence }: Answer, question: Question, now: number): string | undefined {
  if (expires < dayOf(now)) return `expired after ${expires}`;
  if (text && text !== digestOfText(question.text)) return 'was for another text of the rule';
  return evidence && evidence !== question.fingerprint ? 'was for other evidence' : undefined;
}
