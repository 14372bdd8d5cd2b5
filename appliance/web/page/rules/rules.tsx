/** Every rule as it stands now, also those that no run had to touch. */
import type { VNode } from 'preact';
import { RULE_TONES, number, plural } from '../../../pages/format.js';
import { Pill, Table } from '../../../pages/parts.js';
import { PROOFS } from '../../../journal/strength.js';
import { CATS, RULE_STATUSES } from '../../../standing/words.js';
import { groupBy } from '../../../support/group.js';
import { type Fix, type RuleRow, SEVERITIES, type StandingView } from '../../api.js';
import type { Loaded } from '../data.js';
import { useFirst } from '../more.js';
import { Filter, ItemLink, Search, Waiting, matches } from '../parts.js';
import { type Route, href } from '../route.js';

const ORDER = Object.keys(RULE_STATUSES);

export function RuleLink({ rule }: { rule: Pick<RuleRow, 'id' | 'title'> }): VNode {
  return (
    <a class="name" href={href({ rule: rule.id, item: undefined })} title={rule.title}>
      {rule.id}
    </a>
  );
}

export function RulePill({ status, fixed }: Pick<RuleRow, 'status' | 'fixed'>): VNode {
  return <Pill tone={RULE_TONES[status]}>{fixed ? 'Fixed' : RULE_STATUSES[status]}</Pill>;
}

/** `fixes` are the rule's own. One that is open or not reviewed has no proof, though a part of it may be fixed. */
function fits(rule: RuleRow, fixes: Fix[], { search, severity, result, proof, author }: Route): boolean {
  const fixedSo = fixes.some((fix) => fix.proof === proof);
  return (
    (!severity || rule.severity === severity) &&
    (!result || rule.status === result || (result === 'fixed' && (rule.fixed || fixedSo))) &&
    (!proof || rule.proof === proof || fixedSo) &&
    (!author || (author === 'model' ? rule.byModel : rule.answer !== undefined)) &&
    matches(search, [rule.id, rule.title, ...rule.aliases, ...rule.items.map(({ name }) => name)])
  );
}

/** A fix that counts towards no rule is shown only to a reader who asks for a proof. */
function fitsAlone(fix: Fix, { search, severity, result = 'fixed', proof, author }: Route): boolean {
  const asked = fix.rules.length === 0 && fix.proof === proof && result === 'fixed' && !author;
  return asked && (!severity || fix.severity === severity) && matches(search, [fix.id, fix.name, fix.title]);
}

function remarkOn({ duty, answer, proof, asked, byModel }: RuleRow): string {
  if (duty) return `${duty.owner}: ${duty.reason}`;
  if (answer) return `Answered by ${answer.author}, until ${answer.expires}`;
  return [proof && PROOFS[proof], asked && 'Confirmed by its commands', byModel && 'A model wrote the fix']
    .filter(Boolean)
    .join(' · ');
}

function Alone({ fix }: { fix: Fix }): VNode {
  return (
    <tr>
      <td class="nowrap">
        <Pill tone="good">Fixed</Pill>
      </td>
      <td class="wide">
        <ItemLink item={fix} />
        <div class="muted">{fix.title}</div>
      </td>
      <td class="nowrap">{CATS[fix.severity]}</td>
      <td class="wide">{PROOFS[fix.proof]} · It counts towards no rule</td>
    </tr>
  );
}

export function Rules({ standing: { value, error }, route }: { standing: Loaded<StandingView>; route: Route }): VNode {
  const rank = ({ status, severity }: RuleRow): number => 10 * ORDER.indexOf(status) + SEVERITIES.indexOf(severity);
  const fixesOf = groupBy(value?.fixes ?? [], (fix) => fix.rules);
  const rules = (value?.rules ?? [])
    .filter((rule) => fits(rule, fixesOf.get(rule.id) ?? [], route))
    .sort((a, b) => rank(a) - rank(b));
  const provenSo = ({ id }: RuleRow): Fix[] => fixesOf.get(id)?.filter(({ proof }) => proof === route.proof) ?? [];
  const alone = value?.fixes.filter((fix) => fitsAlone(fix, route)) ?? [];
  const fixes = new Set([...rules.flatMap(provenSo), ...alone]).size;
  const [shown, more] = useFirst(rules, 200, 500);
  if (!value || error) return <Waiting error={error} />;
  return (
    <>
      <h1>Every rule, as it stands now</h1>
      <section class="panel" aria-label="Rules">
        <div class="toolbar">
          <Search route={route} placeholder="Search ids and titles" />
          <Filter route={route} part="result" options={{ ...RULE_STATUSES, fixed: 'Fixed' }} />
          <Filter route={route} part="severity" options={CATS} />
          <Filter route={route} part="proof" options={PROOFS} />
          <Filter route={route} part="author" options={{ model: 'Fixed by a model', person: 'Answered by a person' }} />
        </div>
        <Table heads={['Result', 'Rule', 'Severity', 'On what, or waiting for']}>
          {shown.map((rule) => (
            <tr key={rule.id} aria-current={rule.id === route.rule}>
              <td class="nowrap">
                <RulePill {...rule} />
              </td>
              <td class="wide">
                <RuleLink rule={rule} />
                <div class="muted">{rule.title}</div>
              </td>
              <td class="nowrap">{CATS[rule.severity]}</td>
              <td class="wide">
                <span class="clamp">{remarkOn(rule)}</span>
                {provenSo(rule).map((fix) => (
                  <div key={fix.id} class="muted small">
                    {rule.fixed ? 'By the fix of' : 'Only this part is fixed:'} {fix.name}
                  </div>
                ))}
              </td>
            </tr>
          ))}
          {alone.map((fix) => (
            <Alone key={fix.id} fix={fix} />
          ))}
        </Table>
        {more}
        <footer class="muted small">
          <span role="status">
            {value.scannedAt
              ? `${number(rules.length)} of ${plural(value.rules.length, 'rule')}${route.proof ? `. Fixes with this proof: ${number(fixes)}` : ''}`
              : 'There has been no scan.'}
          </span>
        </footer>
      </section>
    </>
  );
}
