/** The standing in the words that the terminal, the reports and the dashboard share. */
import type { Severity } from '../skill.js';
import type { RuleStanding, RuleStatus, Summary } from './standing.js';

/** The gravest first. */
export const RULE_STATUSES: Record<RuleStatus, string> = {
  open: 'Open',
  not_reviewed: 'Not reviewed',
  not_a_finding: 'Not a finding',
  not_applicable: 'Not applicable',
};

export const CATS: Record<Severity, string> = { high: 'CAT I', medium: 'CAT II', low: 'CAT III', unknown: 'No CAT' };

export function standingLines({ totals, bySeverity, ratedBy }: Summary): string[] {
  const counted = (status: 'open' | 'not_reviewed'): string => {
    const parts = Object.entries(bySeverity).flatMap(([severity, own]) =>
      own[status] > 0 ? `${own[status]} ${CATS[severity as Severity]}` : [],
    );
    return `${totals[status]} ${RULE_STATUSES[status].toLowerCase()}${parts.length > 0 ? ` (${parts.join(', ')})` : ''}`;
  };
  return [
    `Now: ${counted('open')}, ${counted('not_reviewed')}, ${totals.not_a_finding} not a finding (${totals.fixed} fixed), ${totals.not_applicable} not applicable`,
    ...(ratedBy ? [`  Severities are those of ${ratedBy}`] : []),
  ];
}

export function answerText({
  author,
  expires,
  target,
  status,
  comment,
  woken,
}: NonNullable<RuleStanding['answer']>): string {
  const given = `${RULE_STATUSES[status]}, answered by ${author} for ${target ?? 'all targets'} until ${expires}`;
  return `${given}${woken ? `. It no longer holds, since it ${woken}` : ''}: ${comment}`;
}

export function unusedAnswerText({ id, unusedAnswer }: RuleStanding): string | undefined {
  return unusedAnswer && `The scanner settles ${id}, so this answer sets no status. ${answerText(unusedAnswer)}`;
}

export function evidenceText({ question }: RuleStanding): string {
  const steps = question?.evidence.map(({ command, output, withheld, finding }) =>
    [`$ ${command}`, withheld ? `(Not run: ${withheld}.)` : output?.trimEnd() || '(No output.)', finding]
      .filter(Boolean)
      .join('\n'),
  );
  return steps?.join('\n\n') ?? '';
}
