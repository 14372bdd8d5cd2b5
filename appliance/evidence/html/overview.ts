/** The first page: the score, what is open, and what was fixed. */
import { type Origin, SEVERITIES } from '../../skill.js';
import { count } from '../../support/text.js';
import type { Words } from '../reporter.js';
import { groupBy } from '../../support/group.js';
import { strengthCounts } from '../../journal/strength.js';
import { isFixed } from '../../standing/grades.js';
import type { TargetStanding } from '../../standing/standing.js';
import { RULE_STATUSES } from '../../standing/words.js';
import { type Score, scores } from '../summary.js';
import { type Markup, bar, markup } from './markup.js';
import type { Result, Row } from './rows.js';

export const ORIGINS: Record<Origin, string> = {
  operator: "Operator's own fix",
  proven: 'Fix proven earlier',
  imported: 'Imported from another appliance',
  upstream: "Content's own fix",
  derived: 'Derived from the check',
  model: 'Planned by the model',
  side_effect: 'Side effect of another fix',
};

const MOST_FAMILIES = 8;

/** What nobody has settled takes its share, so that a bar is all green only when everything passes. */
function passBar(pass: number, open: number, unsettled: number): Markup {
  return bar(
    [
      ['good', pass],
      ['bad', open],
      ['warn', unsettled],
    ],
    pass + open + unsettled,
  );
}

const having = (rows: Row[], ...results: Result[]): Row[] => rows.filter(({ result }) => results.includes(result));

function scoreRow(label: string, score: Score, disputed = 0): Markup {
  const { pass, open, notApplicable, notChecked, percent } = score;
  return markup`<tr class="${label.toLowerCase()}">
    <th scope="row">${label}</th>
    <td class="percent">${percent === undefined ? 'none' : markup`${percent}<small>%</small>`}</td>
    <td class="chart">${passBar(pass - disputed, open, notChecked + disputed)}</td>
    ${[pass, open, notApplicable, notChecked].map((amount) => markup`<td class="number">${amount}</td>`)}
  </tr>`;
}

export function scoreSection(rows: Row[], words: Words): Markup {
  const { before, after } = scores(rows);
  const disputed = having(rows, 'Open', 'Not reviewed').filter((row) => row.after.verdict === 'pass').length;
  const legend = [
    markup`<span class="key good">Pass</span>`,
    markup`<span class="key bad">Open</span>`,
    'Not applicable',
    markup`<span class="key warn">Not checked</span>`,
  ];
  return markup`<section id="score">
    <h2>The scanner's score</h2>
    <table class="score">
      <thead><tr><td colspan="3"></td>${legend.map((label) => markup`<th class="number">${label}</th>`)}</tr></thead>
      <tbody>${scoreRow('Before', before)}${scoreRow('After', after, disputed)}</tbody>
    </table>
    ${disputed > 0 && markup`<p><span class="key warn">Passes whose ${words.item} is still Open or Not reviewed: ${disputed}.</span></p>`}
    <p class="aside">The share that passes, of the content's ${words.item}s that apply and were checked. A waived finding counts as open, and answers do not count.</p>
  </section>`;
}

export function standingSection({ totals, bySeverity, ratedBy, outside }: TargetStanding, words: Words): Markup {
  const cards = SEVERITIES.map((severity) => {
    const { open, not_a_finding: pass, not_reviewed: waiting } = bySeverity[severity];
    if (severity === 'unknown' && open + waiting === 0) return undefined;
    return markup`<div class="card">
      <h3>${words.severities[severity]}</h3>
      <p><b class="${open > 0 ? 'bad' : waiting > 0 ? 'warn' : 'good'}">${open}</b> open, ${waiting} not reviewed</p>
      ${passBar(pass, open, waiting)}
      <p class="aside">${pass} of ${pass + open + waiting} are no finding</p>
    </div>`;
  });
  const counts = Object.entries(RULE_STATUSES).map(
    ([status, label]) => `${label}: ${totals[status as keyof typeof totals]}`,
  );
  const notes = [
    ratedBy && `Severities are those of ${ratedBy}.`,
    outside.length > 0 && `Also open, but no part of that standard: ${outside.join(', ')}.`,
  ];
  return markup`<section id="open"><h2>How the target stands</h2><div class="cards">${cards}</div>
    <p id="totals">${counts.join(' · ')} · Fixed: ${totals.fixed}</p><p class="aside">${notes.filter(Boolean).join(' ')}</p></section>`;
}

function chartRow(label: string, shape: Markup, figure: string | number): Markup {
  return markup`<tr><th scope="row">${label}</th><td class="chart">${shape}</td><td class="number">${figure}</td></tr>`;
}

function originChart(all: Row[], run: number): Markup {
  const fixed = having(all, 'Fixed');
  const changed = all.filter((row) => isFixed(row) && row.record.movedIn === run);
  const now = having(changed, 'Fixed');
  const groups = groupBy(now, ({ record }) => record.origin ?? '');
  const rows = Object.entries(ORIGINS).map(([origin, label]) => {
    const { length } = groups.get(origin) ?? [];
    return length > 0 && chartRow(label, bar([['good', length]], now.length), length);
  });
  const earlier = fixed.length - now.length;
  const others = Object.values(RULE_STATUSES).flatMap((label) => {
    const { length } = changed.filter(({ result }) => result === label);
    return length > 0 ? markup`<p class="aside">Changed, but ${label}: ${length}.</p>` : [];
  });
  const grades = changed.map(({ after }) => after);
  const proofs = grades.some(({ proof }) => proof) && markup`<p class="aside">Proof: ${strengthCounts(grades)}.</p>`;
  return markup`<section><h2>Fixed in this run: ${now.length}</h2><table class="rows">${rows}</table>${others}${proofs}
    ${earlier > 0 && markup`<p class="aside">Fixed in earlier runs and still passing: ${earlier}.</p>`}</section>`;
}

function familyChart(all: Row[]): Markup {
  const families = [...groupBy(all, ({ record }) => record.item.family)]
    .map(([family, own]) => {
      const [pass, open, waiting] = [having(own, 'Fixed', 'Pass'), having(own, 'Open'), having(own, 'Not reviewed')];
      const whole = pass.length + open.length + waiting.length;
      return { family, pass: pass.length, open: open.length, waiting: waiting.length, whole };
    })
    .filter(({ whole }) => whole > 0)
    .sort((a, b) => b.open - a.open || b.waiting - a.waiting || b.pass - a.pass);
  const shown = families.slice(0, MOST_FAMILIES);
  const most = Math.max(...shown.map(({ whole }) => whole));
  const rows = shown.map(({ family, pass, open, waiting, whole }) =>
    chartRow(
      family,
      bar(
        [
          ['bad', open],
          ['warn', waiting],
          ['good', pass],
        ],
        most,
      ),
      `${open} of ${whole}`,
    ),
  );
  const rest = families.slice(MOST_FAMILIES);
  const restOpen = rest.reduce((sum, { open }) => sum + open, 0);
  return markup`<section><h2>Open by area</h2><table class="rows">${rows}</table>
    <p class="aside">Counted by check, and one rule may take several.</p>
    ${rest.length > 0 && markup`<p class="aside">${restOpen} open in ${count(rest.length, 'other area')}.</p>`}</section>`;
}

export function charts(rows: Row[], run: number): Markup {
  return markup`<div class="pair">${originChart(rows, run)}${familyChart(rows)}</div>`;
}
