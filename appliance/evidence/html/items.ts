/** Every item, each with its post-mortem. */
import { sha256 } from '../../support/digest.js';
import type { Item } from '../../skill.js';
import { count } from '../../support/text.js';
import { type Field, type Section, postMortem } from '../post-mortem.js';
import type { RunRecord } from '../record.js';
import type { Words } from '../reporter.js';
import { isFixed } from '../../standing/grades.js';
import { contrary } from '../../standing/items.js';
import { PROOFS, strengthOf } from '../../journal/strength.js';
import { type Content, type Markup, capital, definitions, markup, utc } from './markup.js';
import { ORIGINS } from './overview.js';
import { RESULTS, type Row } from './rows.js';

const OPEN_STATES: Record<string, string> = {
  WAITING_FOR_OPERATOR: 'Needs a person',
  BLOCKED_EXTERNAL: 'Blocked outside',
  BLOCKED_POLICY: 'Blocked by policy',
  SKIPPED: 'Waived',
  AWAITING_PROOF: 'Not yet proven',
};

const OUTCOMES: Record<string, string> = { proven: 'good', failed: 'bad', committed: 'warn' };
export const CHECK_TONES: Record<string, string> = { ok: 'good', warning: 'warn', failed: 'bad', critical: 'bad' };

export function anchorOf({ id }: Item): string {
  return `item-${sha256(id).slice(0, 12)}`;
}

function diffLine(line: string): Content {
  const tone = /^(@@|--- |\+\+\+ )/.test(line) ? 'hunk' : { '+': 'plus', '-': 'minus' }[line.charAt(0)];
  return tone ? markup`<span class="${tone}">${`${line}\n`}</span>` : `${line}\n`;
}

function checkLine(line: string): Markup {
  return markup`<li class="key ${CHECK_TONES[/^(ok|warning|failed|critical):/.exec(line)?.[1] ?? '']}">${line}</li>`;
}

function fieldValue({ text, form }: Field): Content {
  const lines = text.trimEnd().split('\n');
  switch (form) {
    case 'prose':
      return text.trim();
    case 'code':
      return markup`<pre>${text.trimEnd()}</pre>`;
    case 'diff':
      return markup`<pre>${lines.map(diffLine)}</pre>`;
    case 'checks':
      return markup`<ul class="checks">${lines.map(checkLine)}</ul>`;
    case 'words':
      return markup`<blockquote>${text.trim()}</blockquote>`;
  }
}

export function sectionMarkup({ kind, title, outcome, calls = [], fields }: Section): Markup {
  const body = definitions(fields.map((field) => [field.label, fieldValue(field)]));
  if (kind === 'item') return body;
  if (kind === 'call') return markup`<details class="call"><summary>${title}</summary>${body}</details>`;
  const tone = kind === 'proof' ? 'good' : (OUTCOMES[outcome ?? ''] ?? 'quiet');
  return markup`<div class="step ${tone}"><h4>${title}</h4>${calls.map(sectionMarkup)}${body}</div>`;
}

/** Why an item has another result than its own check gives it. */
function overruling({ rules, after }: Row): string | undefined {
  const [rule] = rules;
  if (rule?.answer && !rule.answer.woken) return `Answered by ${rule.answer.author}`;
  if (after.exceptions?.length) return 'Waived in part';
  if (after.verdict !== 'pass' || !contrary(rules)) return undefined;
  return rule?.status === 'open' ? `This check passes, and another of ${rule.id} fails` : 'Its check passes';
}

function itemMarkup(row: Row, record: RunRecord, words: Words): Markup {
  const { result, rules, duty, after } = row;
  const { item, state, origin, attempts } = row.record;
  const owner = duty?.owner ?? (result === 'Open' || result === 'Not reviewed' ? rules[0]?.duty?.owner : undefined);
  const [how, proof] = isFixed(row) ? [origin && ORIGINS[origin], PROOFS[strengthOf(after)]] : [];
  const remark = [overruling(row), how ?? OPEN_STATES[state ?? '']].filter(Boolean).join(' · ');
  const severity = words.severities[item.severity];
  const names = [item.aliases[0], item.name, attempts.length > 0 && count(attempts.length, 'attempt')];
  return markup`<details class="item" id="${anchorOf(item)}" data-result="${result}" data-severity="${severity}" data-owner="${owner}" data-origin="${how}" data-proof="${proof}">
    <summary>
      <span class="severity ${item.severity}">${severity}</span>
      <span class="what">${item.title}<small>${names.filter(Boolean).join(' · ')}</small></span>
      <span class="result"><b class="key ${RESULTS[result]}">${result}</b><small>${remark}</small></span>
    </summary>
    <div class="story">${postMortem(row.record, record.state, utc, rules).map(sectionMarkup)}</div>
  </details>`;
}

export function itemSection(rows: Row[], record: RunRecord, words: Words): Markup {
  const filters = ['result', 'severity', 'owner', 'origin', 'proof'].map(
    (name) =>
      markup`<select name="${name}" aria-label="${capital(name)}"><option value="">Any ${name}</option></select>`,
  );
  return markup`<section id="items">
    <h2>Every ${words.item}</h2>
    <p class="aside">Each opens to its post-mortem. What a model wrote is <span class="quoted">set like this</span> and proves
      nothing; the rest was measured or recorded. A printout holds the ${words.item}s that are shown, as far as they are opened.</p>
    <form id="filters" hidden>
      <input type="search" name="search" placeholder="Search ids, titles and output" aria-label="Search">
      ${filters}
      <button type="button" name="expand">Open all</button>
    </form>
    <p class="aside" id="shown" role="status"></p>
    <div class="items">${rows.map((row) => itemMarkup(row, record, words))}</div>
  </section>`;
}
