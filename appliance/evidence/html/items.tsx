/** Every item with its post-mortem, and every rule that the scanner does not settle with its evidence. */
import type { VNode } from 'preact';
import { PROOFS, strengthOf } from '../../journal/strength.js';
import { ORIGINS, RULE_TONES, type Tone, capital, utc } from '../../pages/format.js';
import { Facts, Panel, Pill } from '../../pages/parts.js';
import { Story } from '../../pages/story.js';
import type { Section } from '../../pages/views.js';
import { type Item, SEVERITIES, type Severity } from '../../skill.js';
import { isFixed } from '../../standing/grades.js';
import { contrary } from '../../standing/items.js';
import type { RuleStanding } from '../../standing/standing.js';
import { RULE_STATUSES } from '../../standing/words.js';
import { sha256 } from '../../support/digest.js';
import { count } from '../../support/text.js';
import { postMortem, questionSection } from '../post-mortem.js';
import type { Words } from '../reporter.js';
import { RESULTS, type Results, type Row } from './rows.js';

const OPEN_STATES: Record<string, string> = {
  WAITING_FOR_OPERATOR: 'Needs a person',
  BLOCKED_EXTERNAL: 'Blocked outside',
  BLOCKED_POLICY: 'Blocked by policy',
  SKIPPED: 'Waived',
  AWAITING_PROOF: 'Not yet proven',
};

/** filters.js compares each with the item's `data-` attribute of that name. */
const FILTERS = ['result', 'severity', 'owner', 'origin', 'proof'] as const;

export function anchorOf({ id }: Item): string {
  return `item-${sha256(id).slice(0, 12)}`;
}

interface ListedProps {
  of: { title: string; severity: Severity };
  words: Words;
  names: (string | false | undefined)[];
  result: [label: string, tone: Tone];
  remark: string;
  story: Section[];
  attributes?: object;
}

/** A row that opens to its story. */
function Listed({ of, words, names, result: [label, tone], remark, story, attributes }: ListedProps): VNode {
  return (
    <details class="item" {...attributes}>
      <summary>
        <span class={`severity ${of.severity}`}>{words.severities[of.severity]}</span>
        <div>
          {of.title}
          <Facts small of={names} />
        </div>
        <div class="result">
          <Pill tone={tone}>{label}</Pill>
          <p class="muted small">{remark}</p>
        </div>
      </summary>
      <Story sections={story} hue={tone} />
    </details>
  );
}

const answeredBy = ({ answer }: Partial<RuleStanding> = {}): string | undefined =>
  answer && !answer.woken ? `Answered by ${answer.author}` : undefined;

/** Why an item has another result than its own check gives it, where nobody has answered its rule. */
function overruling({ rules, after }: Row): string | undefined {
  const [rule] = rules;
  if (after.exceptions?.length) return 'Waived in part';
  if (after.verdict !== 'pass' || !contrary(rules)) return undefined;
  return rule?.status === 'open' ? `This check passes, and another of ${rule.id} fails` : 'Its check passes';
}

function ItemRow({ row, record, words }: Results & { row: Row }): VNode {
  const { result, rules, duty, after } = row;
  const { item, state, origin, attempts } = row.record;
  const owner = duty?.owner ?? (result === 'Open' || result === 'Not reviewed' ? rules[0]?.duty?.owner : undefined);
  const [how, proof] = isFixed(row) ? [origin && ORIGINS[origin], PROOFS[strengthOf(after)]] : [];
  const filed = { result, severity: words.severities[item.severity], owner, origin: how, proof };
  return (
    <Listed
      of={item}
      words={words}
      names={[item.aliases[0], item.name, attempts.length > 0 && count(attempts.length, 'attempt')]}
      result={[result, RESULTS[result]]}
      remark={[answeredBy(rules[0]) ?? overruling(row), how ?? OPEN_STATES[state ?? '']].filter(Boolean).join(' · ')}
      story={postMortem(row.record, record.state, utc, rules)}
      attributes={{ id: anchorOf(item), ...Object.fromEntries(FILTERS.map((name) => [`data-${name}`, filed[name]])) }}
    />
  );
}

export function Items(results: Results): VNode {
  const { item } = results.words;
  return (
    <Panel id="items" title={`Every ${item}`} aside={<span id="shown" role="status" />}>
      <p class="muted small">
        Each opens to its post-mortem. What a model wrote is <span class="quoted">set like this</span> and proves
        nothing; the rest was measured or recorded. A printout holds the {item}s that are shown, as far as they are
        opened.
      </p>
      <form id="filters" class="toolbar" hidden>
        <input type="search" name="search" placeholder="Search ids, titles and output" aria-label="Search" />
        {FILTERS.map((name) => (
          <select name={name} aria-label={capital(name)}>
            <option value="">Any {name}</option>
          </select>
        ))}
        <button type="button" name="expand">
          Open all
        </button>
      </form>
      <div>
        {results.rows.map((row) => (
          <ItemRow {...results} row={row} />
        ))}
      </div>
    </Panel>
  );
}

export function Questions({ record, words }: Results): VNode | null {
  const rank = ({ status, severity }: RuleStanding): number =>
    10 * Object.keys(RULE_STATUSES).indexOf(status) + SEVERITIES.indexOf(severity);
  const asked = record.target.rules.filter(({ question }) => question).sort((a, b) => rank(a) - rank(b));
  if (asked.length === 0) return null;
  return (
    <Panel id="questions" title="What the scanner does not settle">
      <div>
        {asked.map((rule) => (
          <Listed
            of={rule}
            words={words}
            names={[rule.id]}
            result={[RULE_STATUSES[rule.status], RULE_TONES[rule.status]]}
            remark={answeredBy(rule) ?? (rule.duty ? `Waits on ${rule.duty.owner}` : 'Confirmed by its commands')}
            story={[questionSection(rule)]}
          />
        ))}
      </div>
    </Panel>
  );
}
