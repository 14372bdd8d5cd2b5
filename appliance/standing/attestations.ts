/** Reads MITRE SAF's attestations as answers. */
import { z } from 'zod';
import { type Answer, answerSchema, daySchema } from '../journal/answer.js';
import { parseEntries } from './answers-file.js';
import { dayOf } from '../support/clock.js';

const NAMED: Record<string, string> = {
  ...{ annually: '1y', semiannually: '6m', quarterly: '3m', monthly: '1m' },
  ...{ every2weeks: '2w', fortnightly: '2w', weekly: '1w', every3days: '3d', daily: '1d' },
};
const DAYS: Record<string, number> = { d: 1, w: 7, m: 365.25 / 12, y: 365.25 };

const frequency = z
  .string('is missing')
  .transform((text) => text.toLowerCase().replace(/\s/g, ''))
  .transform((text) => /^(\d{1,4}(?:\.\d+)?)([dwmy])/.exec(NAMED[text] ?? text))
  .transform((found) => found && Number(found[1]) * (DAYS[found[2] ?? ''] ?? 0))
  .pipe(z.number(`must be like 3m or 1y, or one of ${Object.keys(NAMED).join(', ')}`));

const { rule, status, comment, author } = answerSchema.shape;
const attestation = z.object({
  control_id: rule,
  status,
  explanation: comment,
  updated_by: author,
  updated: daySchema,
  frequency,
});

export function attestationsIn(list: unknown, source: string): Answer[] {
  return parseEntries(z.array(attestation), list, source).map((one) => ({
    ...{
      rule: one.control_id,
      status: one.status,
      comment: one.explanation,
      author: one.updated_by,
      answered: one.updated,
    },
    expires: dayOf(Date.parse(one.updated) + one.frequency * 86_400_000),
  }));
}
