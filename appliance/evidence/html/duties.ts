import { count, oneLine } from '../../support/text.js';
import type { RunRecord } from '../record.js';
import type { Words } from '../reporter.js';
import { groupBy } from '../../support/group.js';
import { anchorOf } from './items.js';
import { type Markup, capital, markup } from './markup.js';
import { SEVERITIES, type Severity } from '../../skill.js';
import type { Row } from './rows.js';

const MOST_LINKS = 8;

function dutyRow(rows: Row[], words: Words): Markup {
  const { reason = '', wake } = rows[0]?.duty ?? {};
  const links = rows.slice(0, MOST_LINKS).map(({ record: { item } }) => {
    const severity = markup`<span class="severity ${item.severity}">${words.severities[item.severity]}</span>`;
    return markup`<li>${severity}<a href="#${anchorOf(item)}">${item.name}</a></li>`;
  });
  const rest = rows.length - links.length;
  return markup`<tr>
    <td><ul>${links}</ul>${rest > 0 && markup`<p class="aside">and ${rest} more, listed below</p>`}</td>
    <td>${oneLine(reason, 300)}</td><td>${wake}</td>
  </tr>`;
}

/** As the standing counts them: a rule once, however many of its items are open. */
function findingsIn(rows: Row[]): { severity: Severity }[] {
  const each = rows.flatMap(({ rules, record }): { severity: Severity }[] =>
    rules.length > 0 ? rules.filter(({ status }) => status === 'open') : [record.item],
  );
  return [...new Set(each)];
}

/** Open findings by owner, and under each owner by cause. `rows` come gravest first, and so do the groups. */
export function dutySection(rows: Row[], { target }: RunRecord, words: Words): Markup {
  const owners = [...groupBy(rows, ({ duty }) => duty?.owner ?? [])].map(([owner, own]) => {
    const causes = groupBy(own, ({ duty }) => JSON.stringify(duty));
    const findings = findingsIn(own);
    const grave = SEVERITIES.flatMap((severity) => {
      const { length } = findings.filter((finding) => finding.severity === severity);
      return length > 0 ? `${length} ${words.severities[severity]}` : [];
    });
    return markup`<h3>${capital(owner)} <span class="aside">${count(findings.length, 'finding')}: ${grave.join(', ')}</span></h3>
      <table class="duties">
        <thead><tr><th>${capital(words.item)}</th><th>Why it is open</th><th>What it waits for</th></tr></thead>
        <tbody>${[...causes.values()].map((cause) => dutyRow(cause, words))}</tbody>
      </table>`;
  });
  const { not_reviewed: waiting } = target.totals;
  const review = markup`<p>A person has yet to review <a href="#questions">${count(waiting, words.item)}</a>, where more may be open.</p>`;
  return markup`<section id="act"><h2>Who must act</h2>
    ${owners.length > 0 ? owners : markup`<p>No finding is open.</p>`}${waiting > 0 && review}</section>`;
}
