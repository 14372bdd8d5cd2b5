/** The first page: what is open, the score, and what was fixed. */
import type { VNode } from 'preact';
import { strengthCounts } from '../../journal/strength.js';
import { ORIGINS } from '../../pages/format.js';
import { Bar, Panel, type Parent } from '../../pages/parts.js';
import { PassBar, ScoreCard, StandingPanel } from '../../pages/standing.js';
import { isFixed } from '../../standing/grades.js';
import type { RuleStatus } from '../../standing/standing.js';
import { RULE_STATUSES } from '../../standing/words.js';
import { groupBy } from '../../support/group.js';
import { count } from '../../support/text.js';
import { scores } from '../summary.js';
import type { Result, Results, Row } from './rows.js';

const MOST_FAMILIES = 8;

const having = (rows: Row[], ...results: Result[]): Row[] => rows.filter(({ result }) => results.includes(result));

function Remarks({ of }: { of: (string | false)[] }): VNode {
  return <p class="muted small lines">{of.filter(Boolean).join('\n')}</p>;
}

function Charted({ label, figure, children }: Parent & { label: string; figure: string | number }): VNode {
  return (
    <>
      <span>{label}</span>
      {children}
      <span>{figure}</span>
    </>
  );
}

function Scores({ rows, record, words }: Results): VNode {
  const { before, after } = scores(rows);
  const disputed = having(rows, 'Open', 'Not reviewed').filter((row) => row.after.verdict === 'pass').length;
  return (
    <Panel id="score" title="The scanner's score">
      <div class="pair">
        {Object.entries(record.run.id ? { Before: before, After: after } : { Baseline: after }).map(
          ([label, score]) => (
            <ScoreCard label={label} score={score} disputed={score === after ? disputed : 0}>
              <Remarks of={[`${score.notApplicable} not applicable, ${score.notChecked} not checked`]} />
            </ScoreCard>
          ),
        )}
      </div>
      {disputed > 0 && <p>{`Passes whose ${words.item} is still Open or Not reviewed: ${disputed}.`}</p>}
      <p class="muted small">
        The share that passes, of the content's {words.item}s that apply and were checked. A waived finding counts as
        open, and answers do not count.
      </p>
    </Panel>
  );
}

function Origins({ rows, record }: Results): VNode {
  const changed = rows.filter((row) => isFixed(row) && row.record.movedIn === record.run.id);
  const now = having(changed, 'Fixed');
  const groups = groupBy(now, (row) => row.record.origin ?? '');
  const earlier = having(rows, 'Fixed').length - now.length;
  const grades = changed.map(({ after }) => after);
  const remarks = [
    ...Object.values(RULE_STATUSES).map((label) => {
      const { length } = changed.filter(({ result }) => result === label);
      return length > 0 && `Changed, but ${label}: ${length}.`;
    }),
    grades.some(({ proof }) => proof) && `Proof: ${strengthCounts(grades)}.`,
    earlier > 0 && `Fixed in earlier runs and still passing: ${earlier}.`,
  ];
  return (
    <Panel title={`Fixed in this run: ${now.length}`}>
      <div class="charted">
        {Object.entries(ORIGINS).map(([origin, label]) => {
          const { length } = groups.get(origin) ?? [];
          const bar = <Bar parts={[['good', length]]} whole={now.length} />;
          return length > 0 && <Charted label={label} figure={length} children={bar} />;
        })}
      </div>
      <Remarks of={remarks} />
    </Panel>
  );
}

function Families({ rows }: Results): VNode {
  const families = [...groupBy(rows, ({ record }) => record.item.family)]
    .map(([family, own]) => {
      const [pass, open, waiting] = [having(own, 'Fixed', 'Pass'), having(own, 'Open'), having(own, 'Not reviewed')];
      const whole = pass.length + open.length + waiting.length;
      return { family, pass: pass.length, open: open.length, unsettled: waiting.length, whole };
    })
    .filter(({ whole }) => whole > 0)
    .sort((a, b) => b.open - a.open || b.unsettled - a.unsettled || b.pass - a.pass);
  const [shown, rest] = [families.slice(0, MOST_FAMILIES), families.slice(MOST_FAMILIES)];
  const most = Math.max(...shown.map(({ whole }) => whole));
  const restOpen = rest.reduce((sum, { open }) => sum + open, 0);
  const remarks = [
    'Counted by check, and one rule may take several.',
    rest.length > 0 && `${restOpen} open in ${count(rest.length, 'other area')}.`,
  ];
  return (
    <Panel title="Open by area">
      <div class="charted">
        {shown.map((counts) => (
          <Charted label={counts.family} figure={`${counts.open} of ${counts.whole}`}>
            <PassBar {...counts} whole={most} />
          </Charted>
        ))}
      </div>
      <Remarks of={remarks} />
    </Panel>
  );
}

export function Overview(results: Results): VNode {
  const { target } = results.record;
  const { totals, outside } = target;
  const counts = Object.entries(RULE_STATUSES).map(([status, label]) => `${label}: ${totals[status as RuleStatus]}`);
  const aside = [...counts, `Fixed: ${totals.fixed}`].join(' · ');
  return (
    <>
      <StandingPanel standing={target} severities={results.words.severities} aside={aside}>
        {outside.length > 0 && <Remarks of={[`Also open, but no part of that standard: ${outside.join(', ')}.`]} />}
      </StandingPanel>
      <Scores {...results} />
      <div class="pair">
        {results.record.run.id > 0 && <Origins {...results} />}
        <Families {...results} />
      </div>
    </>
  );
}
