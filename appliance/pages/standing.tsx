/** The figures that the dashboard's overview and the report both lead with. */
import type { ComponentChildren, VNode } from 'preact';
import { SEVERITIES, type Severity } from '../skill.js';
import type { Summary, Totals } from '../standing/standing.js';
import { RULE_STATUSES } from '../standing/words.js';
import { type Tone, number } from './format.js';
import { Bar, Panel, type Parent, Table } from './parts.js';
import type { Score } from './score.js';

const LABELS = { ...RULE_STATUSES, fixed: 'Of those, fixed' };
const COLUMNS = ['open', 'not_reviewed', 'not_applicable', 'not_a_finding', 'fixed'] as const;
const ALARMING: Partial<Record<keyof Totals, Tone>> = { open: 'bad', not_reviewed: 'warn' };

/** What nobody has settled takes its share, so that a bar is all green only when everything passes. */
export function PassBar({
  pass,
  open,
  unsettled,
  whole,
}: {
  pass: number;
  open: number;
  unsettled: number;
  whole?: number;
}): VNode {
  const parts = Object.entries({ good: pass, bad: open, warn: unsettled });
  return <Bar parts={parts} whole={whole ?? pass + open + unsettled} />;
}

interface StandingProps extends Parent {
  standing: Summary;
  severities: Record<Severity, string>;
  aside: ComponentChildren;
  /** Where a figure leads. */
  link?: (result: keyof Totals, severity?: Severity) => string;
}

export function StandingPanel({ standing, severities, aside, link, children }: StandingProps): VNode {
  const { totals, bySeverity, ratedBy } = standing;
  const levels = SEVERITIES.filter((level) => level !== 'unknown' || Object.values(bySeverity.unknown).some(Boolean));
  const row = (counts: Totals, severity?: Severity): VNode => (
    <tr key={severity} class="nowrap totals">
      <td>{severity ? severities[severity] : 'All'}</td>
      {COLUMNS.map((result) => (
        <td key={result}>
          <a class={counts[result] > 0 ? ALARMING[result] : 'muted'} href={link?.(result, severity)}>
            {number(counts[result])}
          </a>
        </td>
      ))}
      <td class="share">
        <PassBar pass={counts.not_a_finding} open={counts.open} unsettled={counts.not_reviewed} />
      </td>
    </tr>
  );
  return (
    <Panel title="How the target stands" aside={aside}>
      <Table heads={['', ...COLUMNS.map((result) => LABELS[result]), '']}>
        {levels.map((level) => row(bySeverity[level], level))}
        {row(totals)}
      </Table>
      {ratedBy && <p class="muted small">Severities are those of {ratedBy}.</p>}
      {children}
    </Panel>
  );
}

/** `disputed` are the passes whose rule is not settled all the same. */
export function ScoreCard({
  label,
  score,
  disputed = 0,
  children,
}: Parent & { label: string; score?: Score; disputed?: number }): VNode {
  const { pass = 0, open = 0, notChecked = 0, percent } = score ?? {};
  return (
    <div class="score" role="group" aria-label={label}>
      <span class="muted">{label}</span>
      <strong>{percent === undefined ? '–' : `${percent}%`}</strong>
      <PassBar pass={pass - disputed} open={open} unsettled={notChecked + disputed} />
      <span class="muted small">{score ? `${number(pass)} pass, ${number(open)} do not` : 'Not checked yet'}</span>
      {children}
    </div>
  );
}
