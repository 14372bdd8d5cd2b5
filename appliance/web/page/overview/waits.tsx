/** What waits on whom: by owner, then by cause, however many items share it. */
import type { VNode } from 'preact';
import { capital, plural } from '../../../pages/format.js';
import { Cause, Owner, Panel } from '../../../pages/parts.js';
import { groupBy } from '../../../support/group.js';
import type { ItemView, RuleRow, RunView } from '../../api.js';
import { useFirst } from '../more.js';
import { ItemLink, Mark } from '../parts.js';
import { href } from '../route.js';
import { RuleLink } from '../rules/rules.js';

const isHeld = (items: ItemView[]): boolean => items.some((item) => item.blockerKind === 'approval');
/** A plan that needs only a yes goes first; then what frees the most items. */
const urgentFirst = (a: ItemView[], b: ItemView[]): number => +isHeld(b) - +isHeld(a) || b.length - a.length;

export function Waits({ run, rules }: { run: RunView; rules: RuleRow[] }): VNode {
  const waiting = run.items.filter((item) => item.blocker !== undefined && item.status !== 'skipped');
  const owners = [...groupBy(waiting, (item) => item.owner ?? '')].sort(([, a], [, b]) => urgentFirst(a, b));
  const [shown, more] = useFirst(owners, 8);
  const held = new Set(run.items.flatMap(({ id, blocker }) => (blocker ? id : [])));
  const others = rules.filter(({ duty, items }) => duty && !items.some(({ id }) => held.has(id)));
  const all = waiting.length + others.length;
  return (
    <Panel title="What waits on whom" aside={all > 0 && plural(all, 'item')}>
      {all === 0 && <p class="empty">Nothing waits on anyone.</p>}
      {shown.map(([owner, items]) => (
        <Blockers key={owner} owner={owner} items={items} />
      ))}
      {more}
      {others.length > 0 && <Others rules={others} />}
    </Panel>
  );
}

/** What is open or not reviewed, and is held by no blocker of this run. */
function Others({ rules }: { rules: RuleRow[] }): VNode {
  const causes = groupBy(rules, ({ status, duty }) =>
    status === 'open'
      ? `${duty?.owner}: ${duty?.reason}`
      : `${duty?.owner}: No scanner settles these, so each needs an answer.`,
  );
  const [shown, more] = useFirst([...causes], 4);
  return (
    <Owner name="Apart from this run" aside={rules.length} more={more}>
      {shown.map(([cause, own]) => (
        <OtherCause key={cause} cause={cause} rules={own} />
      ))}
    </Owner>
  );
}

function OtherCause({ cause, rules }: { cause: string; rules: RuleRow[] }): VNode {
  const [shown, more] = useFirst(rules, 4);
  const names = [shown.map((rule) => <RuleLink key={rule.id} rule={rule} />), more];
  return <Cause mark={<Mark status="escalated" />} names={names} reason={<p class="clamp">{capital(cause)}</p>} />;
}

function Blockers({ owner, items }: { owner: string; items: ItemView[] }): VNode {
  const [causes, more] = useFirst([...groupBy(items, (item) => item.blocker ?? '').values()].sort(urgentFirst), 4);
  return (
    <Owner name={owner} aside={items.length} more={more}>
      {causes.map(([first, ...others]) => first && <Blocker key={first.id} first={first} others={others} />)}
    </Owner>
  );
}

function Blocker({ first, others }: { first: ItemView; others: ItemView[] }): VNode {
  const [items, more] = useFirst([first, ...others], 4);
  const { id, status, reason, wake, blockerKind } = first;
  const names = [items.map((item) => <ItemLink key={item.id} item={item} />), more];
  return (
    <Cause mark={<Mark status={status} />} names={names} reason={<p class="clamp">{reason}</p>} wake={wake}>
      {blockerKind === 'approval' && (
        <a class="button" href={href({ item: id })}>
          Read the plan
        </a>
      )}
    </Cause>
  );
}
