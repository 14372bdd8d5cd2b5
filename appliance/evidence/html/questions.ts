/** The rules that the scanner does not settle, each with its evidence and its answer. */
import { SEVERITIES } from '../../skill.js';
import type { RuleStanding, TargetStanding } from '../../standing/standing.js';
import { RULE_STATUSES } from '../../standing/words.js';
import { questionSection } from '../post-mortem.js';
import type { Words } from '../reporter.js';
import { sectionMarkup } from './items.js';
import { type Content, type Markup, markup } from './markup.js';

const TONES = { open: 'bad', not_reviewed: 'warn', not_a_finding: 'good', not_applicable: 'quiet' };

function ruleMarkup(rule: RuleStanding, words: Words): Markup {
  const { id, title, severity, status, answer, duty } = rule;
  const answered = answer && !answer.woken && `Answered by ${answer.author}`;
  const remark = answered || (duty ? `Waits on ${duty.owner}` : 'Confirmed by its commands');
  return markup`<details class="item question">
    <summary>
      <span class="severity ${severity}">${words.severities[severity]}</span>
      <span class="what">${title}<small>${id}</small></span>
      <span class="result"><b class="key ${TONES[status]}">${RULE_STATUSES[status]}</b><small>${remark}</small></span>
    </summary>
    <div class="story">${sectionMarkup(questionSection(rule))}</div>
  </details>`;
}

export function questionsSection({ rules }: TargetStanding, words: Words): Content {
  const rank = ({ status, severity }: RuleStanding): number =>
    10 * Object.keys(TONES).indexOf(status) + SEVERITIES.indexOf(severity);
  const asked = rules.filter(({ question }) => question).sort((a, b) => rank(a) - rank(b));
  return (
    asked.length > 0 &&
    markup`<section id="questions"><h2>What the scanner does not settle</h2>
      <div class="items">${asked.map((rule) => ruleMarkup(rule, words))}</div></section>`
  );
}
