/** Keeps what people wrote in an older checklist, or names what is lost. */
import { Refusal, digestOfText, groupBy } from '../../../appliance/sdk.js';
import { carryHost, sameHost } from './asset.js';
import { CKL_STATUS } from './checklist.js';
import { joinDetails, peoplesParts, splitDetails } from './details.js';
import { paragraphs, printable } from './text.js';
import type { Answer, Assessment, Checklist, Finding, Status } from './types.js';

type Entry = Checklist['entries'][number];

export interface Review {
  stigId: string;
  /**
   * `changed` and `removed` answers are not carried. In a `conflict` the scan says otherwise, and the old status stands
   * unless the scan fails. `merged` answers were several for one rule.
   */
  cause: 'changed' | 'removed' | 'conflict' | 'merged';
  was: Status;
}

export interface Carried {
  assessment: Assessment;
  carried: number;
  review: Review[];
}

const CAUSES: Record<Review['cause'], string> = {
  changed: 'not carried, because its check text changed',
  removed: 'not carried, because the manual has no such rule',
  conflict: "its text is kept, but today's result is another; a failure stays Open",
  merged: 'there were several answers, which are now one with the gravest status',
};
const GRAVEST_FIRST: Status[] = ['open', 'not_reviewed', 'not_a_finding', 'not_applicable'];

export function reviewText({ stigId, was, cause }: Review): string {
  return `${stigId} (${CKL_STATUS[was]}): ${CAUSES[cause]}`;
}

const touched = (answer: Answer, today?: string): boolean => peoplesParts(answer, today).some(Boolean);
const answered = (answer: Answer): boolean => answer.status !== 'not_reviewed' || touched(answer);
const sameText = (a: string, b: string): boolean => digestOfText(printable(a)) === digestOfText(printable(b));

function merge(entries: Entry[]): Answer {
  const status = GRAVEST_FIRST.find((one) => entries.some((entry) => entry.status === one)) ?? 'not_reviewed';
  const override = entries.find((entry) => entry.override)?.override;
  const others = entries.flatMap((entry) =>
    entry.override && entry.override !== override
      ? `Severity ${entry.override.severity}, in another answer: ${entry.override.reason}`
      : [],
  );
  const labelled = ({ status: own, details }: Entry): string =>
    own === status ? details : `In another answer, ${CKL_STATUS[own]}:\n${details}`.trim();
  return {
    status,
    details: paragraphs(entries.map(labelled)),
    comments: paragraphs([...entries.map(({ comments }) => comments), ...others]),
    override,
  };
}

/** A person's status stands, except against a failure. One that only repeats an older scan gives way to the new one. */
function keep(finding: Finding, old: Answer): { kept: Finding; conflict: boolean } {
  const comments = old.comments.includes(finding.comments)
    ? old.comments
    : paragraphs([old.comments, finding.comments]);
  const remarks = { comments, override: old.override };
  if (!finding.details && finding.status === 'not_reviewed')
    return { kept: { ...finding, ...remarks, status: old.status, details: old.details }, conflict: false };
  const { written, scanned } = splitDetails(old.details, finding.details);
  const byPerson = old.status !== 'not_reviewed' && old.status !== scanned;
  const conflict = byPerson && finding.status !== 'not_reviewed' && finding.status !== old.status;
  const overruled = byPerson && finding.status !== old.status && (finding.status === 'open' || finding.answer);
  const note = overruled ? `An older checklist had it as ${CKL_STATUS[old.status]}.` : undefined;
  const status = byPerson && !overruled ? old.status : finding.status;
  const details = joinDetails(paragraphs([note, written]), finding.details);
  return { kept: { ...finding, ...remarks, status, details }, conflict: conflict || Boolean(overruled) };
}

function byStigId({ findings }: Assessment, old: Checklist): Map<string, Entry[]> {
  const index = groupBy(old.entries, ({ stigId }) => stigId.toUpperCase());
  if (findings.some(({ requirement }) => index.has(requirement.stigId.toUpperCase()))) return index;
  throw new Refusal(
    `${old.source} shares no STIG ID with the manual.`,
    'Carry from a checklist of the same STIG, of any release.',
  );
}

function withHeading(assessment: Assessment, old: Checklist): Assessment {
  const { host, lost } = carryHost(assessment.host, old.host);
  const same = sameHost(assessment.host, old.host);
  const { marking = old.marking } = assessment;
  const warnings = same
    ? lost.map((what) => `Not carried from ${old.source}: ${what}.`)
    : [
        `${old.source} is about ${old.host.name}, not ${assessment.host.name}: its asset fields are not carried. Check that its answers hold for both.`,
      ];
  if (old.marking && marking !== old.marking)
    warnings.push(`${old.source} was marked ${old.marking}, and this is marked ${marking}.`);
  return {
    ...assessment,
    ...(same && { host, title: old.title }),
    marking,
    warnings: [...assessment.warnings, ...warnings],
  };
}

/** Keeps an older checklist's answers wherever the check text is the same, white space aside. */
export function carry(assessment: Assessment, old: Checklist): Carried {
  const left = byStigId(assessment, old);
  const review: Review[] = [];
  let carried = 0;
  const findings = assessment.findings.map((finding) => {
    const { stigId, checkText } = finding.requirement;
    const entries = (left.get(stigId.toUpperCase()) ?? []).filter((entry) =>
      finding.details ? touched(entry, finding.details) : answered(entry),
    );
    left.delete(stigId.toUpperCase());
    const fitting = entries.filter((entry) => sameText(entry.checkText, checkText));
    for (const { status } of entries.filter((entry) => !fitting.includes(entry)))
      review.push({ stigId, cause: 'changed', was: status });
    if (fitting.length === 0) return finding;
    const answer = merge(fitting);
    const { kept, conflict } = keep(finding, answer);
    carried += 1;
    if (fitting.length > 1) review.push({ stigId, cause: 'merged', was: answer.status });
    if (conflict) review.push({ stigId, cause: 'conflict', was: answer.status });
    return kept;
  });
  for (const { stigId, status } of [...left.values()].flat().filter(answered))
    review.push({ stigId, cause: 'removed', was: status });
  return { assessment: withHeading({ ...assessment, findings }, old), carried, review };
}
